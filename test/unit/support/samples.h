/*
 * samples.h
 *	  Small native filters of every kind and form.
 */
#ifndef TEST_SAMPLES_H
#define TEST_SAMPLES_H

#include "filters.h"

#define SAMPLES 14

/* Each sample holds the first few of these, or all. */
extern Keys sample_keys(void);
extern BlfFilter *sample(int number);

#endif
