/*
 * cpu.c
 *	  Whether this CPU has the vector instructions that we use: on x86-64, AVX2.
 */
#include "core/cpu.h"

static bool vectors_are_allowed = true;

bool
blf_uses_vectors(void)
{
#ifdef BLF_VECTOR_CODE
	/* This also checks that the operating system saves the wide registers. */
	return vectors_are_allowed && __builtin_cpu_supports("avx2") &&
		   __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#else
	return false;
#endif
}

bool
blf_allow_vectors(bool allow)
{
	vectors_are_allowed = allow;
	return blf_uses_vectors();
}
