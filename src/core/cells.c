/*
 * cells.c
 *	  Loops over whole arrays of 1-, 4-, 8- or 16-bit cells.
 *
 * Each operation is branch-free arithmetic on all the cells of a 64-bit word.
 * "Flags" are words in which only the top bit of a cell may be set.  The one
 * source is compiled twice, for the baseline CPU and for AVX2, and the compiler
 * vectorizes both; so the two paths cannot drift apart.
 */
#include "core/block.h"
#include "core/cells.h"
#include "core/cpu.h"
#include "core/host.h"

/* A long loop can be cancelled between pieces of this size. */
#define PIECE_BYTES ((size_t) 1 << 20)

typedef enum Operation
{
	COUNT_USED,
	COUNT_FULL,
	FIND_LOWER,
	ADD,
	KEEP_LOWER,
	SUBTRACT,
	TO_BITS
} Operation;

typedef struct Job
{
	Operation operation;
	int bits;
	uint8_t *into;
	const uint8_t *from;
	const uint8_t *other;
} Job;

BLF_SPECIALIZED uint64_t
all_flags(int bits)
{
	return UINT64_MAX / blf_cell_max(bits) << (bits - 1);
}

/* Fills each flagged cell with ones. */
BLF_SPECIALIZED uint64_t
flags_to_mask(int bits, uint64_t flags)
{
	return (flags - (flags >> (bits - 1))) | flags;
}

BLF_SPECIALIZED uint64_t
flag_used(int bits, uint64_t word)
{
	uint64_t top = all_flags(bits);

	return (((word & ~top) + ~top) | word) & top;
}

BLF_SPECIALIZED uint64_t
flag_full(int bits, uint64_t word)
{
	return flag_used(bits, ~word) ^ all_flags(bits);
}

BLF_SPECIALIZED uint64_t
flag_lower(int bits, uint64_t a, uint64_t b)
{
	uint64_t top = all_flags(bits);
	uint64_t no_borrow = (a | top) - (b & ~top);

	return ((~a & b) | (~(a ^ b) & ~no_borrow)) & top;
}

BLF_SPECIALIZED uint64_t
add_saturating(int bits, uint64_t a, uint64_t b)
{
	uint64_t top = all_flags(bits);
	uint64_t low_sum = (a & ~top) + (b & ~top);
	uint64_t overflow = ((a & b) | ((a | b) & low_sum)) & top;

	return (low_sum ^ ((a ^ b) & top)) | flags_to_mask(bits, overflow);
}

BLF_SPECIALIZED uint64_t
lower_of(int bits, uint64_t a, uint64_t b)
{
	uint64_t take_a = flags_to_mask(bits, flag_lower(bits, a, b));

	return (a & take_a) | (b & ~take_a);
}

BLF_SPECIALIZED uint64_t
subtract_unless_full(int bits, uint64_t a, uint64_t b)
{
	return a - (b & ~flags_to_mask(bits, flag_full(bits, a)));
}

/* One bit for each cell of the word, packed at the low end. */
BLF_SPECIALIZED uint64_t
pack_used(int bits, uint64_t word)
{
	uint64_t x = flag_used(bits, word) >> (bits - 1);

	if (bits == 4)
	{
		x = (x | x >> 3) & UINT64_C(0x0303030303030303);
		x = (x | x >> 6) & UINT64_C(0x000f000f000f000f);
		x = (x | x >> 12) & UINT64_C(0x000000ff000000ff);
		return (x | x >> 24) & 0xffff;
	}
	x |= x >> (bits - 1);
	x |= x >> (2 * (bits - 1));
	return bits == 8 ? (x | x >> 28) & 0xff : x & 0xf;
}

BLF_SPECIALIZED void
write_bits(int bits, uint8_t *restrict into, const uint8_t *restrict from, size_t words)
{
	if (bits == 4)
	{
		for (size_t i = 0; i < words; i++)
			blf_store16(into + 2 * i, pack_used(bits, blf_load64(from + 8 * i)));
	}
	else if (bits == 8)
	{
		for (size_t i = 0; i < words; i++)
			into[i] = pack_used(bits, blf_load64(from + 8 * i));
	}
	else if (bits == 16)
	{
		for (size_t i = 0; i < words / 2; i++)
			into[i] = pack_used(bits, blf_load64(from + 16 * i)) |
					  pack_used(bits, blf_load64(from + 16 * i + 8)) << 4;
	}
}

BLF_SPECIALIZED void
combine(int bits, Operation operation, uint8_t *restrict into, const uint8_t *restrict from,
		size_t words)
{
	for (size_t i = 0; i < words; i++)
	{
		uint64_t a = blf_load64(into + 8 * i);
		uint64_t b = blf_load64(from + 8 * i);

		blf_store64(into + 8 * i, operation == ADD			? add_saturating(bits, a, b)
								  : operation == KEEP_LOWER ? lower_of(bits, a, b)
															: subtract_unless_full(bits, a, b));
	}
}

BLF_SPECIALIZED uint64_t
run_piece(int bits, const Job *job, size_t start, size_t words)
{
	const uint8_t *from = job->from + start;
	uint64_t result = 0;

	switch (job->operation)
	{
		case COUNT_USED:
			for (size_t i = 0; i < words; i++)
				result += __builtin_popcountll(flag_used(bits, blf_load64(from + 8 * i)));
			break;
		case COUNT_FULL:
			for (size_t i = 0; i < words; i++)
				result += __builtin_popcountll(flag_full(bits, blf_load64(from + 8 * i)));
			break;
		case FIND_LOWER:
			for (size_t i = 0; i < words; i++)
				result |= flag_lower(bits, blf_load64(from + 8 * i),
									 blf_load64(job->other + start + 8 * i));
			return result != 0;
		case ADD:
			combine(bits, ADD, job->into + start, from, words);
			break;
		case KEEP_LOWER:
			combine(bits, KEEP_LOWER, job->into + start, from, words);
			break;
		case SUBTRACT:
			combine(bits, SUBTRACT, job->into + start, from, words);
			break;
		case TO_BITS:
			write_bits(bits, job->into + start / bits, from, words);
			break;
	}
	return result;
}

static uint64_t
run_portable(const Job *job, size_t start, size_t words)
{
	return BLF_FOR_CELL_BITS(job->bits, run_piece, job, start, words);
}

#ifdef BLF_VECTOR_CODE
static BLF_VECTOR_CODE uint64_t
run_with_vectors(const Job *job, size_t start, size_t words)
{
	return BLF_FOR_CELL_BITS(job->bits, run_piece, job, start, words);
}
#endif

static uint64_t
run_chosen(const Job *job, size_t start, size_t words)
{
#ifdef BLF_VECTOR_CODE
	if (blf_uses_vectors())
		return run_with_vectors(job, start, words);
#endif
	return run_portable(job, start, words);
}

static uint64_t
run(Job job, size_t bytes)
{
	uint64_t total = 0;

	assert(bytes % 8 == 0);
	for (size_t start = 0; start < bytes; start += PIECE_BYTES)
	{
		if (start > 0)
			blf_poll();
		total += run_chosen(&job, start, blf_min(PIECE_BYTES, bytes - start) / 8);
	}
	return total;
}

uint64_t
blf_cells_used(const uint8_t *cells, size_t bytes, int bits)
{
	return run((Job){COUNT_USED, bits, .from = cells}, bytes);
}

uint64_t
blf_cells_full(const uint8_t *cells, size_t bytes, int bits)
{
	return run((Job){COUNT_FULL, bits, .from = cells}, bytes);
}

bool
blf_cells_include(const uint8_t *whole, const uint8_t *part, size_t bytes, int bits)
{
	return run((Job){FIND_LOWER, bits, .from = whole, .other = part}, bytes) == 0;
}

void
blf_cells_add(uint8_t *into, const uint8_t *from, size_t bytes, int bits)
{
	run((Job){ADD, bits, .into = into, .from = from}, bytes);
}

void
blf_cells_keep_lower(uint8_t *into, const uint8_t *from, size_t bytes, int bits)
{
	run((Job){KEEP_LOWER, bits, .into = into, .from = from}, bytes);
}

void
blf_cells_subtract(uint8_t *into, const uint8_t *from, size_t bytes, int bits)
{
	run((Job){SUBTRACT, bits, .into = into, .from = from}, bytes);
}

void
blf_cells_to_bits(uint8_t *into, const uint8_t *counters, size_t bytes, int bits)
{
	run((Job){TO_BITS, bits, .into = into, .from = counters}, bytes);
}

uint64_t
blf_bits_gained(const uint8_t *into, const uint8_t *from, size_t bytes)
{
	uint8_t gained[1024];
	uint64_t count = 0;

	for (size_t start = 0; start < bytes; start += sizeof(gained))
	{
		size_t length = blf_min(sizeof(gained), bytes - start);

		for (size_t i = 0; i < length; i += 8)
			blf_store64(gained + i, blf_load64(from + start + i) & ~blf_load64(into + start + i));
		count += blf_cells_used(gained, length, 1);
		blf_poll_sometimes(start / sizeof(gained));
	}
	return count;
}
