/*
 * samples.c
 *	  Small native filters of every kind and form.
 */
#include "samples.h"

Keys
sample_keys(void)
{
	return pattern_keys(SEQUENTIAL, 0, 40);
}

BlfFilter *
sample(int number)
{
	const struct
	{
		BlfShape shape;
		size_t keys;
	} samples[SAMPLES] = {
		{unsized(BLF_PLAIN), 3},	{unsized(BLF_COUNTING), 0},	 {unsized(BLF_CUCKOO), 3},
		{plain(100, 0.01), 4},		{plain(60, 0.01), 40},		 {growing(5, 0.01, 2), 3},
		{growing(5, 0.01, 2), 40},	{counting(200, 0.01, 4), 4}, {counting(20, 0.01, 4), 40},
		{counting(20, 0.1, 8), 40}, {counting(9, 0.1, 16), 3},	 {cuckoo(40, 0.01), 3},
		{cuckoo(40, 1e-3), 40},		{cuckoo(20, 1e-12), 25}};
	Keys keys = slice(sample_keys(), 0, samples[number].keys);
	BlfFilter *filter = filter_of(samples[number].shape, keys);

	add_keys(filter, slice(keys, 0, blf_min(keys.count, 2)));
	if (number % 4 == 0)
		filter->key_type = (BlfKeyType){BLF_FAMILY_ROW, 2, {BLF_FAMILY_NUMBER, BLF_FAMILY_TEXT}};
	set_case("%s", describe(filter->shape));
	return filter;
}
