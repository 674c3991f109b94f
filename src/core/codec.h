/*
 * codec.h
 *	  Filters as bytes.  docs/format.md has the layout.
 *
 * The stored form is a head, the tables and the tally.  The portable form,
 * which is all that ever leaves or enters the database, adds a checksum.
 *
 * Functions that read bytes return NULL, or a sentence that says what is wrong.
 */
#ifndef BLF_CODEC_H
#define BLF_CODEC_H

#include "core/filter.h"

#define BLF_FIXED_HEAD_BYTES 48
#define BLF_LAYER_HEAD_BYTES 24
#define BLF_FOREIGN_HEAD_BYTES 48 /* more for each layer in another library's format */
#define BLF_CHECKSUM_BYTES 8

/* The longest head of a filter that has not grown. */
#define BLF_MAX_FIRST_HEAD_BYTES                                                                   \
	(BLF_FIXED_HEAD_BYTES + BLF_LAYER_HEAD_BYTES + BLF_FOREIGN_HEAD_BYTES)

/* Fails unless a stored form of this size is allowed. */
extern void blf_check_size(uint64_t stored_size);

extern uint64_t blf_stored_size(const BlfFilter *filter);
extern void blf_write(const BlfFilter *filter, uint8_t *stored);

/* The same, without holding a large table in memory twice. */
extern void blf_write_and_destroy(BlfFilter *filter, uint8_t *stored);

/* How long the head claims to be, from its first BLF_FIXED_HEAD_BYTES. */
extern size_t blf_head_size(const uint8_t *stored);

/*
 * Reads the head of a stored form of "size" bytes.  Only the head need be in
 * memory.  Once it is accepted, nothing in the rest can cause a stray access.
 */
extern const char *blf_read_head(BlfFilter *filter, const uint8_t *stored, uint64_t size,
								 BlfArena *arena);

/* Points the filter at the whole stored form.  Changing the filter will write to it. */
extern void blf_attach(BlfFilter *filter, const uint8_t *stored);

/* Makes a stored form portable.  There must be room for the checksum after it. */
extern void blf_append_checksum(uint8_t *stored, size_t size);

/* Checks all of a portable form, and leaves the filter attached to it. */
extern const char *blf_validate(BlfFilter *filter, const uint8_t *portable, size_t size,
								BlfArena *arena);

/* The same for the portable form of blf_create_model()'s result. */
extern const char *blf_validate_model(BlfFilter *filter, const uint8_t *portable, size_t size,
									  BlfArena *arena);

#endif
