/*
 * folding.c
 *	  A folding of letter case that no collation's lower() can contradict.
 */
#include <stdlib.h>

#include "core/folding.h"

typedef enum Rule
{
	SAME,
	SHIFTED, /* the first folds to the target, and the others follow it in order */
	MERGED,	 /* all fold to the target */
	PAIRED	 /* a capital, its small letter, the next capital, and so on */
} Rule;

typedef struct Block
{
	uint32_t first;
	uint32_t last;
	Rule rule;
	uint32_t target;
} Block;

/*
 * Turkish and Lithuanian add, drop and detach the marks above an i.  So the letters concerned
 * fold to a plain i, and combining marks to nothing.
 */
/* clang-format off */
static const Block blocks[] = {
	/* Latin */
	{0x0080, 0x00BF, SAME, 0},
	{0x00C0, 0x00CB, SHIFTED, 0x00E0},
	{0x00CC, 0x00CD, MERGED, 'i'},
	{0x00CE, 0x00D6, SHIFTED, 0x00EE},
	{0x00D7, 0x00D7, SAME, 0},
	{0x00D8, 0x00DE, SHIFTED, 0x00F8},
	{0x00DF, 0x00EB, SAME, 0},
	{0x00EC, 0x00ED, MERGED, 'i'},
	{0x00EE, 0x00FF, SAME, 0},
	{0x0100, 0x0127, PAIRED, 0},
	{0x0128, 0x0129, MERGED, 'i'},
	{0x012A, 0x012F, PAIRED, 0},
	{0x0130, 0x0131, MERGED, 'i'},
	{0x0132, 0x0137, PAIRED, 0},
	{0x0139, 0x0148, PAIRED, 0},
	{0x014A, 0x0177, PAIRED, 0},
	{0x0178, 0x0178, MERGED, 0x00FF},
	{0x0179, 0x017E, PAIRED, 0},
	{0x01A0, 0x01A1, PAIRED, 0},
	{0x01AF, 0x01B0, PAIRED, 0},
	{0x0218, 0x021B, PAIRED, 0},
	{0x0300, 0x036F, MERGED, BLF_FOLDS_TO_NOTHING},

	/* Greek, in which a sigma's small form depends on what follows */
	{0x0386, 0x0386, MERGED, 0x03AC},
	{0x0388, 0x038A, SHIFTED, 0x03AD},
	{0x038C, 0x038C, MERGED, 0x03CC},
	{0x038E, 0x038F, SHIFTED, 0x03CD},
	{0x0391, 0x03A1, SHIFTED, 0x03B1},
	{0x03A3, 0x03AB, SHIFTED, 0x03C3},
	{0x03AC, 0x03C1, SAME, 0},
	{0x03C2, 0x03C3, MERGED, 0x03C3},
	{0x03C4, 0x03CE, SAME, 0},
	{0x03F4, 0x03F4, MERGED, 0x03B8},

	/* Cyrillic and Armenian */
	{0x0400, 0x040F, SHIFTED, 0x0450},
	{0x0410, 0x042F, SHIFTED, 0x0430},
	{0x0430, 0x045F, SAME, 0},
	{0x0460, 0x0481, PAIRED, 0},
	{0x048A, 0x04BF, PAIRED, 0},
	{0x04D0, 0x04FF, PAIRED, 0},
	{0x0531, 0x0556, SHIFTED, 0x0561},
	{0x0561, 0x0587, SAME, 0},

	/* From Hebrew to Ethiopic, only Georgian has capitals. */
	{0x0590, 0x109F, SAME, 0},
	{0x10D0, 0x139F, SAME, 0},
	{0x1C90, 0x1CBF, SHIFTED, 0x10D0},

	/* More Latin, with Vietnamese */
	{0x1E00, 0x1E95, PAIRED, 0},
	{0x1E9E, 0x1E9E, MERGED, 0x00DF},
	{0x1EA0, 0x1EFF, PAIRED, 0},

	/* Punctuation, and the signs for ohm, kelvin and angstrom */
	{0x2000, 0x2125, SAME, 0},
	{0x2126, 0x2126, MERGED, 0x03C9},
	{0x212A, 0x212A, MERGED, 'k'},
	{0x212B, 0x212B, MERGED, 0x00E5},

	/* Chinese, Japanese and Korean with their wide Latin, and pictures */
	{0x2E80, 0xA63F, SAME, 0},
	{0xAC00, 0xD7FF, SAME, 0},
	{0xFF00, 0xFF20, SAME, 0},
	{0xFF21, 0xFF3A, SHIFTED, 0xFF41},
	{0xFF3B, 0xFFEF, SAME, 0},
	{0x1F000, 0x3FFFF, SAME, 0},
};
/* clang-format on */

static int
compare_with_block(const void *key, const void *element)
{
	uint32_t character = *(const uint32_t *) key;
	const Block *block = element;

	return (character > block->last) - (character < block->first);
}

uint32_t
blf_fold_character(uint32_t character)
{
	const Block *block;

	if (character < 0x80)
		return blf_fold_ascii((uint8_t) character);
	block = bsearch(&character, blocks, sizeof(blocks) / sizeof(Block), sizeof(Block),
					compare_with_block);
	if (!block)
		return BLF_UNLISTED;

	switch (block->rule)
	{
		case SHIFTED:
			return block->target + (character - block->first);
		case MERGED:
			return block->target;
		case PAIRED:
			return block->first + ((character - block->first) | 1);
		default:
			return character;
	}
}

/* These are the Turkish forms of i in ISO 8859-3 and 8859-9, which a locale may take them for. */
uint8_t
blf_fold_high_byte(uint8_t byte)
{
	assert(byte >= 0x80);
	return byte == 0xA9 || byte == 0xB9 || byte == 0xDD || byte == 0xFD ? 'i' : byte;
}
