/*
 * murmur.h
 *	  The two of Austin Appleby's hashes that other libraries' filters use.
 */
#ifndef BLF_CORE_FORMATS_MURMUR_H
#define BLF_CORE_FORMATS_MURMUR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BLF_MURMUR2_MULTIPLIER UINT64_C(0xc6a4a7935bd1e995)

/* MurmurHash64A. */
extern uint64_t blf_murmur2(const uint8_t *data, size_t length, uint64_t seed);

/* MurmurHash3_x64_128 with seed 0, of the data or of the data and one more byte, 0x01. */
extern void blf_murmur3(const uint8_t *data, size_t length, bool append_one, uint64_t hash[2]);

#endif
