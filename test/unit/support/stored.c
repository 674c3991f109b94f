/*
 * stored.c
 *	  Stored forms, whole and in slices.
 */
#include "core/codec.h"
#include "stored.h"

uint8_t *
exact_copy(const void *data, size_t size)
{
	return memcpy(blf_alloc(arena, size), data, size);
}

Bytes
prefix_of(Bytes bytes, size_t size)
{
	return (Bytes){exact_copy(bytes.data, size), size};
}

Bytes
stored_form(const BlfFilter *filter)
{
	return prefix_of(portable_form(filter), blf_stored_size(filter));
}

Bytes
with_checksum(Bytes stored)
{
	Bytes portable = {.size = stored.size + BLF_CHECKSUM_BYTES};

	portable.data = memcpy(blf_alloc(arena, portable.size), stored.data, stored.size);
	blf_append_checksum(portable.data, stored.size);
	return portable;
}

const char *
read_head_alone(BlfFilter *filter, Bytes stored)
{
	size_t size = stored.size < BLF_FIXED_HEAD_BYTES ? stored.size : blf_head_size(stored.data);

	return blf_read_head(filter, prefix_of(stored, blf_min(size, stored.size)).data, stored.size,
						 arena);
}

const uint8_t *
read_slice(BlfSource *source, uint64_t offset, size_t length)
{
	Slices *slices = (Slices *) source;

	CHECK(offset <= slices->stored.size && length <= slices->stored.size - offset);
	if (slices->last.data)
		blf_free(memset(slices->last.data, 0, slices->last.size));
	slices->last = prefix_of((Bytes){slices->stored.data + offset, length}, length);
	slices->bytes_read += length;
	return slices->last.data;
}
