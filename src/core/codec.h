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

#include "core/state.h"

/* The first byte of both forms. */
#define BLF_MAGIC 0xBF

/* Takes a whole filter or a model, and needs room for blf_stored_size() bytes. */
extern void blf_write(const BlfFilter *filter, uint8_t *stored);

/*
 * The same, without holding a large table in memory twice.  Returns an allocation from the
 * arena, in which the stored form follows "prefix" bytes that are left to the caller.
 */
extern uint8_t *blf_write_and_destroy(BlfFilter *filter, size_t prefix, BlfArena *arena);

/* How long the head claims to be, from its first BLF_FIXED_HEAD_BYTES. */
extern size_t blf_head_size(const uint8_t *stored);

/*
 * Makes a head-only filter from a stored form of "size" bytes.  Only the head need
 * be in memory.  Once it is accepted, nothing in the rest can cause a stray access.
 */
extern const char *blf_read_head(BlfFilter *filter, const uint8_t *stored, uint64_t size,
								 BlfArena *arena);

/* Makes the filter whole, by pointing it at the stored form.  Changing it will write there. */
extern void blf_attach(BlfFilter *filter, const uint8_t *stored);

/* Makes the filter excerpted: probes of a dense one will read what they need from the source. */
extern void blf_attach_source(BlfFilter *filter, BlfSource *source);

/* Makes a stored form portable.  There must be room for the checksum after it. */
extern void blf_append_checksum(uint8_t *stored, size_t size);

/* Checks all of a portable form, and leaves the filter attached to it. */
extern const char *blf_validate(BlfFilter *filter, const uint8_t *portable, size_t size,
								BlfArena *arena);

/* Checks the portable form of blf_create_model()'s result, and makes that model again. */
extern const char *blf_validate_model(BlfFilter *filter, const uint8_t *portable, size_t size,
									  BlfArena *arena);

#endif
