/*
 * unscaled.h
 *	  A decimal number as the integer that binary formats store for it.
 */
#ifndef BLF_CORE_FORMATS_UNSCALED_H
#define BLF_CORE_FORMATS_UNSCALED_H

#include "core/shape.h"

/* Two's complement, big-endian.  The spare byte lets the arithmetic see an overflow. */
typedef struct BlfUnscaled
{
	uint8_t bytes[BLF_MAX_KEY_WIDTH + 1];
	size_t length; /* how many of the last bytes are needed, sign included */
} BlfUnscaled;

/*
 * Multiplies a number such as "-12.34" by 10^scale.  Returns false if the text is
 * no such number, has more decimals than the scale, or needs over BLF_MAX_KEY_WIDTH bytes.
 */
extern bool blf_unscale(const char *number, int scale, BlfUnscaled *result);

#endif
