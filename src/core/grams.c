/*
 * grams.c
 *	  The pieces of five bytes by which a text can be searched.
 */
#include "core/grams.h"
#include "core/folding.h"
#include "core/hash.h"
#include "core/host.h"

#define BATCH_BYTES 256
#define MAX_CHARACTER_BYTES 4

/* Folded text that has yet to be cut into grams. */
typedef struct Folded
{
	size_t length;
	uint8_t bytes[BATCH_BYTES + MAX_CHARACTER_BYTES];
} Folded;

static inline uint32_t
rank_of(uint64_t piece)
{
	return (uint32_t) (piece & 0xFFFFFF) * UINT32_C(0x9E3779B1);
}

/* Whether a gram is taken can't be predicted, so this loop has no branch on that. */
static void
cut_grams(BlfGramReader *reader, Folded *folded)
{
	uint64_t grams[sizeof(folded->bytes)];
	uint64_t window = reader->window;
	uint64_t length = reader->length;
	uint64_t letters = reader->letters;
	size_t count = 0;

	for (size_t i = 0; i < folded->length; i++)
	{
		uint32_t middle = rank_of(window);
		size_t is_chosen;

		window = window << 8 | folded->bytes[i];
		letters = (letters + 1) * ((uint8_t) (folded->bytes[i] - 'a') < 26);
		grams[count] = window & ((UINT64_C(1) << 8 * BLF_GRAM_BYTES) - 1);
		is_chosen = letters >= BLF_GRAM_BYTES;
		is_chosen |= middle >= rank_of(window);
		is_chosen |= middle >= rank_of(window >> 16);
		count += is_chosen * (++length >= BLF_GRAM_BYTES);
	}
	reader->window = window;
	reader->length = length;
	reader->letters = letters;
	folded->length = 0;

	for (size_t i = 0; i < count; i++)
		reader->take((uint32_t) blf_hash_integer((int64_t) grams[i], reader->seed), reader->state);
	blf_poll();
}

static void
append_character(Folded *folded, uint32_t character)
{
	static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
	int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	folded->bytes[folded->length++] = (uint8_t) (leads[more] | character >> 6 * more);
	while (more-- > 0)
		folded->bytes[folded->length++] = 0x80 | (character >> 6 * more & 0x3F);
}

/* Takes a character that is not ASCII, and returns its length.  A stray byte stands for itself. */
static size_t
fold_other(BlfGramReader *reader, Folded *folded, const uint8_t *text, size_t left)
{
	size_t more = (text[0] >= 0xC0) + (text[0] >= 0xE0) + (text[0] >= 0xF0);
	bool is_character = reader->is_utf8 && more > 0 && more < left;
	uint32_t character = text[0] & 0x3F >> more;
	uint32_t result;

	for (size_t i = 1; is_character && i <= more; i++)
		character = character << 6 | (text[i] & 0x3F);
	result = is_character ? blf_fold_character(character) : BLF_UNLISTED;

	if (reader->span == BLF_SPAN_ASCII ||
		(reader->span == BLF_SPAN_LISTED && result == BLF_UNLISTED))
	{
		cut_grams(reader, folded);
		blf_leave_gap(reader);
	}
	else if (!is_character)
		folded->bytes[folded->length++] = blf_fold_high_byte(text[0]);
	else if (result != BLF_FOLDS_TO_NOTHING)
		append_character(folded, result == BLF_UNLISTED ? character : result);
	return is_character ? more + 1 : 1;
}

void
blf_read_grams(BlfGramReader *reader, const uint8_t *text, size_t length)
{
	Folded folded;

	folded.length = 0;
	for (size_t at = 0; at < length;)
	{
		size_t end = blf_min(length, at + BATCH_BYTES);

		/* Folding lengthens no character, so only a batch's last one can reach past it. */
		while (at < end)
		{
			if (text[at] < 0x80)
			{
				uint8_t byte = blf_fold_ascii(text[at++]);

				folded.bytes[folded.length] = byte;
				folded.length += byte != BLF_FOLDS_TO_NOTHING;
			}
			else
				at += fold_other(reader, &folded, text + at, length - at);
		}
		cut_grams(reader, &folded);
	}
}
