/*
 * test_pinned.c
 *	  Results that must be the same on every machine and in every release.
 *
 * Stored filters depend on them.  If a shape changes, new filters stop merging
 * with stored ones; if a key's place changes, stored filters lose their keys.
 */
#include <stdio.h>

#include "core/algebra.h"
#include "core/codec.h"
#include "core/hash.h"
#include "core/sizing.h"
#include "support/foreign.h"

static void
key_hashes_are_pinned(void)
{
	/* xxHash's own value for empty input. */
	CHECK_EQUAL(blf_hash_bytes("", 0, 0), 0x2d06800538d394c2);
	CHECK_EQUAL(blf_hash_integer(-2, 7), blf_hash_bytes("\xfe\xff\xff\xff\xff\xff\xff\xff", 8, 7));
	CHECK_EQUAL(blf_hash_integer(42, 0), 0xd5a6f8c838df27c8);
}

static void
shapes_are_pinned(void)
{
	const struct
	{
		BlfShape shape;
		uint32_t layer;
		BlfGeometry geometry;
	} pins[] = {
		{plain(1, 0.5), 0, {1, 9, 1, 1}},
		{plain(1000, 0.1), 0, {10, 9, 1, 3}},
		{plain(1000, 0.01), 0, {21, 9, 1, 6}},
		{plain(1000000, 0.05), 0, {12544, 9, 1, 4}},
		{plain(1000000, 0.01), 0, {19968, 9, 1, 6}},
		{plain(1000000, 1e-3), 0, {14848, 10, 1, 9}},
		{plain(1000000, 1e-4), 0, {9984, 11, 1, 12}},
		{plain(1000000, 1e-5), 0, {6144, 12, 1, 15}},
		{plain(1000000, 1e-6), 0, {7424, 12, 1, 18}},
		{plain(1000000, 1e-9), 0, {11776, 12, 1, 26}},
		{plain(1000, 1e-12), 0, {18, 12, 1, 33}},
		{plain(1000000, 1e-12), 0, {17408, 12, 1, 33}},
		{plain(100000000000, 0.01), 0, {1979711488, 9, 1, 6}},
		{counting(12345, 0.02, 4), 0, {208, 9, 4, 5}},
		{counting(10000000, 0.01, 8), 0, {196608, 9, 8, 6}},
		{counting(777, 1e-3, 16), 0, {13, 10, 16, 9}},
		{growing(1000, 0.01, 2), 0, {12, 10, 1, 7}},
		{growing(1000, 0.01, 2), 1, {28, 10, 1, 9}},
		{growing(1000, 0.01, 4), 9, {2621440, 11, 1, 12}},
		{growing(1000, 0.01, 1), 999, {11, 12, 1, 23}},
		{cuckoo(1, 0.5), 0, {10, 2, 8, 2}},
		{cuckoo(1000, 0.01), 0, {288, 2, 10, 2}},
		{cuckoo(1000000, 0.01), 0, {263666, 2, 10, 2}},
		{cuckoo(1000000, 1e-4), 0, {263666, 2, 17, 2}},
		{cuckoo(1000000, 1e-12), 0, {263666, 2, 43, 2}},
	};
	int changed = 0;

	for (size_t i = 0; i < lengthof(pins); i++)
	{
		BlfGeometry now = blf_plan_layer(&pins[i].shape, pins[i].layer);

		if (blf_geometries_equal(&now, &pins[i].geometry))
			continue;
		note("layer %" PRIu32 " of %s is now {%" PRIu64 ", %d, %d, %d}", pins[i].layer,
			 describe(pins[i].shape), now.blocks, now.block_log, now.cell_bits, now.hashes);
		changed++;
	}
	CHECK_EQUAL(changed, 0);
}

static void
the_layout_is_pinned(void)
{
	static const char expected[] =
		"bf01020004000100"	/* magic, version, kind, scheme, counter bits, form, key type */
		"0700000000000000"	/* seed */
		"e803000000000000"	/* capacity */
		"7b14ae47e17a843f"	/* error rate */
		"0000000001000000"	/* expansion, layers */
		"0100000000000000"	/* tally entries */
		"1500000000000000"	/* blocks */
		"0000000000000000"	/* used cells */
		"0904060000000000"	/* block size, cell size, hashes */
		"efcdab8967452301"	/* the key's hash */
		"02000000"			/* its count */
		"f125450e4d248092"; /* checksum */
	uint64_t hashes[] = {0x0123456789abcdef, 0x0123456789abcdef};
	BlfShape shape = counting(1000, 0.01, 4);
	char hex[sizeof(expected)] = "";
	Bytes bytes;

	shape.seed = 7;
	bytes = portable_form(filter_of(shape, (Keys){hashes, lengthof(hashes)}));
	CHECK_EQUAL(bytes.size, sizeof(expected) / 2);
	for (size_t i = 0; i < bytes.size; i++)
		snprintf(hex + 2 * i, 3, "%02x", bytes.data[i]);
	CHECK_THAT(strcmp(hex, expected) == 0, "it is now %s", hex);
}

/* Each filter gets the keys from 0 up, and the first ten of them again. */
static void
whole_filters_are_pinned(void)
{
	const struct
	{
		BlfShape shape;
		size_t keys;
		uint64_t checksum;
		uint64_t content_hash; /* hash indexes store it */
	} pins[] = {
		{unsized(BLF_PLAIN), 100, 0xbc66c1af4e92e95a, 0x571ad57e187dccda},
		{unsized(BLF_CUCKOO), 100, 0x7110f7b998cb9b64, 0xaa843e1d9ac17c8c},
		{plain(1000, 0.01), 20, 0x7f58d327d74a01f3, 0xa350a0522c7297e2},
		{plain(1000, 0.01), 1000, 0xacd919611f7c9c5c, 0x32e224b932e65ee9},
		{plain(1000, 1e-6), 1000, 0x5308ae3fde4db895, 0xf96b3bbf2cf2c49d},
		{growing(100, 0.01, 2), 1000, 0xf732be430b6c9748, 0x7e23134de8f74738},
		{counting(1000, 0.01, 4), 1000, 0x3291c87e264d7704, 0x43eb172362b5971a},
		{counting(1000, 1e-3, 8), 1000, 0xd34f6e16c3d447df, 0xef19f975c3e64580},
		{counting(1000, 1e-4, 16), 1000, 0xde7f37bb75f4a506, 0xf68711178e3de2ea},
		{cuckoo(1000, 0.01), 20, 0x42f861729ea3c579, 0x40b81579cb6eef0a},
		{cuckoo(1000, 0.01), 1000, 0xa9214765c6871a6c, 0xed930492745e4743},
		{cuckoo(1000, 1e-9), 1000, 0xe1392f0c33302eea, 0x8e082e93ce5c6a78},
	};
	int changed = 0;

	for (size_t i = 0; i < lengthof(pins); i++)
	{
		Keys keys = pattern_keys(SEQUENTIAL, 0, pins[i].keys);
		BlfFilter *filter = filter_of(pins[i].shape, keys);
		uint64_t checksum;
		uint64_t content_hash;

		add_keys(filter, slice(keys, 0, 10));
		checksum = blf_load64(portable_form(filter).data + blf_stored_size(filter));
		content_hash = blf_content_hash(filter, arena);
		if (checksum == pins[i].checksum && content_hash == pins[i].content_hash)
			continue;
		note("%s with %zu keys is now 0x%016" PRIx64 ", 0x%016" PRIx64, describe(pins[i].shape),
			 keys.count, checksum, content_hash);
		changed++;
	}
	CHECK_EQUAL(changed, 0);
}

/* These are sized with log(), and some are exported in big-endian words. */
static void
foreign_filters_are_pinned(void)
{
	const struct
	{
		BlfFormatId format;
		BlfShape shape;
		uint64_t checksum;
		uint64_t export_hash;
	} pins[] = {
		{BLF_FORMAT_GUAVA, plain(1000, 0.01), 0x661356c90d455eba, 0xbc59fe51d5ad5576},
		{BLF_FORMAT_GUAVA_OLD_RULE, plain(1000, 1e-4), 0x6d0c7f40a0574665, 0x9855732efc2078da},
		{BLF_FORMAT_GO, plain(1000, 0.01), 0x8c5586889581361b, 0x38cd6fa20254e4c3},
		{BLF_FORMAT_REDISBLOOM, growing(100, 0.01, 2), 0x55c1dfc963c0f320, 0x593e9e11f2c3cbd9},
		{BLF_FORMAT_PARQUET, plain(1000, 0.01), 0x8f768e36d8fdbc16, 0xa4d6bd55774e3c5e},
	};
	int changed = 0;

	for (size_t i = 0; i < lengthof(pins); i++)
	{
		BlfFilter *filter = foreign_filter(pins[i].format, pins[i].shape, 1000);
		uint64_t checksum = blf_load64(portable_form(filter).data + blf_stored_size(filter));
		Export export = export_of(filter);
		uint64_t export_hash = 0;

		for (size_t chunk = 0; chunk < export.count; chunk++)
			export_hash =
				blf_hash_bytes(export.chunks[chunk].data, export.chunks[chunk].size, export_hash);
		if (checksum == pins[i].checksum && export_hash == pins[i].export_hash)
			continue;
		note("a filter of format %s is now 0x%016" PRIx64 ", 0x%016" PRIx64,
			 blf_format(pins[i].format)->name, checksum, export_hash);
		changed++;
	}
	CHECK_EQUAL(changed, 0);
}

void
run_tests(void)
{
	RUN(key_hashes_are_pinned);
	RUN(shapes_are_pinned);
	RUN(the_layout_is_pinned);
	RUN(whole_filters_are_pinned);
	RUN(foreign_filters_are_pinned);
}
