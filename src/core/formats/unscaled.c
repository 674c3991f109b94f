/*
 * unscaled.c
 *	  A decimal number as the integer that binary formats store for it.
 */
#include <string.h>

#include "core/formats/unscaled.h"

#define DIGITS "0123456789"

static void
multiply_and_add(BlfUnscaled *number, unsigned factor, unsigned carry)
{
	for (size_t i = sizeof(number->bytes); i-- > 0;)
	{
		carry += number->bytes[i] * factor;
		number->bytes[i] = (uint8_t) carry;
		carry >>= 8;
	}
}

static bool
append_digit(BlfUnscaled *number, char digit)
{
	multiply_and_add(number, 10, digit - '0');
	return number->bytes[0] == 0;
}

static void
negate(BlfUnscaled *number)
{
	for (size_t i = 0; i < sizeof(number->bytes); i++)
		number->bytes[i] = (uint8_t) ~number->bytes[i];
	multiply_and_add(number, 1, 1);
}

/* A leading byte is needless if it only repeats the sign of the next. */
static size_t
shortest_length(const BlfUnscaled *number)
{
	const uint8_t *first = number->bytes;
	size_t length = sizeof(number->bytes);

	for (; length > 1 && first[0] == (first[1] < 0x80 ? 0 : 0xff); first++)
		length--;
	return length;
}

bool
blf_unscale(const char *number, int scale, BlfUnscaled *result)
{
	const char *whole = number + (*number == '-');
	const char *point = whole + strspn(whole, DIGITS);
	const char *fraction = point + (*point == '.');
	size_t decimals = strspn(fraction, DIGITS);

	if (point == whole || fraction[decimals] != '\0' || decimals > (size_t) scale)
		return false;

	memset(result, 0, sizeof(*result));
	for (const char *digit = whole; digit < point; digit++)
	{
		if (!append_digit(result, *digit))
			return false;
	}
	for (size_t i = 0; i < (size_t) scale; i++)
	{
		if (!append_digit(result, (char) (i < decimals ? fraction[i] : '0')))
			return false;
	}
	if (*number == '-')
		negate(result);
	result->length = shortest_length(result);
	return result->length <= BLF_MAX_KEY_WIDTH;
}
