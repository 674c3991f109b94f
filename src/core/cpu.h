/*
 * cpu.h
 *	  Whether this CPU has the vector instructions that we use: on x86-64, AVX2.
 *
 * The module is built for its architecture's baseline.  Only functions that are
 * marked BLF_VECTOR_CODE use more, and callers ask blf_uses_vectors() first.
 */
#ifndef BLF_CPU_H
#define BLF_CPU_H

#include <stdbool.h>

#ifdef __x86_64__
#define BLF_VECTOR_CODE __attribute__((target("avx2,bmi2,popcnt")))
#endif

extern bool blf_uses_vectors(void);

/* Lets tests compare the two paths on one machine.  Returns blf_uses_vectors(). */
extern bool blf_allow_vectors(bool allow);

#endif
