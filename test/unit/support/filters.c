/*
 * filters.c
 *	  Keys, filters and checks that many tests share.
 */
#include <math.h>
#include <stdio.h>

#include "core/bloom.h"
#include "core/cells.h"
#include "core/codec.h"
#include "core/hash.h"
#include "filters.h"

typedef struct Call
{
	BlfFilter *filter;
	Keys keys;
	Combine combine;
	const BlfFilter *other;
} Call;

/* Time-ordered and without a random part, which is the hardest kind to spread. */
static uint64_t
hash_uuid(uint64_t number, uint64_t seed)
{
	uint8_t uuid[16] = {[6] = 0x70, [8] = 0x80, [15] = (uint8_t) number};

	for (int i = 0; i < 6; i++)
		uuid[i] = (uint8_t) (number >> (48 - 8 * i));
	return blf_hash_bytes(uuid, sizeof(uuid), seed);
}

static uint64_t
hash_url(uint64_t number, uint64_t seed)
{
	char url[64] = "https://example.com/catalog/item?id=";
	size_t length = strlen(url);

	do
		url[length++] = (char) ('0' + number % 10);
	while ((number /= 10) > 0);
	return blf_hash_bytes(url, length, seed);
}

uint64_t
key_hash(KeyPattern pattern, uint64_t number, uint64_t seed)
{
	switch (pattern)
	{
		case PACKED:
			return blf_hash_integer((int64_t) (number / 1024 << 32 | number % 1024), seed);
		case UUID:
			return hash_uuid(number, seed);
		case URL:
			return hash_url(number, seed);
		default:
			return blf_hash_integer((int64_t) number, seed);
	}
}

static Keys
room_for_keys(size_t count)
{
	return (Keys){blf_alloc(arena, count * sizeof(uint64_t)), count};
}

Keys
pattern_keys(KeyPattern pattern, uint64_t first, size_t count)
{
	Keys keys = room_for_keys(count);

	for (size_t i = 0; i < count; i++)
		keys.hashes[i] = key_hash(pattern, first + i, 0);
	return keys;
}

Keys
random_keys(size_t count)
{
	Keys keys = room_for_keys(count);

	for (size_t i = 0; i < count; i++)
		keys.hashes[i] = random64();
	return keys;
}

Keys
draw_keys(Keys pool, size_t count)
{
	Keys keys = room_for_keys(count);

	for (size_t i = 0; i < count; i++)
		keys.hashes[i] = pool.hashes[random_below(pool.count)];
	return keys;
}

Keys
slice(Keys keys, size_t start, size_t end)
{
	CHECK(start <= end && end <= keys.count);
	return (Keys){keys.hashes + start, end - start};
}

void
shuffle(Keys keys)
{
	for (size_t i = keys.count; i > 1; i--)
	{
		size_t other = random_below(i);
		uint64_t hash = keys.hashes[other];

		keys.hashes[other] = keys.hashes[i - 1];
		keys.hashes[i - 1] = hash;
	}
}

BlfShape
shape_of_kind(BlfKind kind, uint64_t capacity, double error_rate)
{
	BlfShape shape = blf_default_shape(kind);

	shape.capacity = capacity;
	shape.error_rate = error_rate;
	return shape;
}

BlfShape
plain(uint64_t capacity, double error_rate)
{
	return shape_of_kind(BLF_PLAIN, capacity, error_rate);
}

BlfShape
growing(uint64_t capacity, double error_rate, uint32_t expansion)
{
	BlfShape shape = plain(capacity, error_rate);

	shape.expansion = expansion;
	return shape;
}

BlfShape
counting(uint64_t capacity, double error_rate, int counter_bits)
{
	BlfShape shape = shape_of_kind(BLF_COUNTING, capacity, error_rate);

	shape.counter_bits = counter_bits;
	return shape;
}

BlfShape
cuckoo(uint64_t capacity, double error_rate)
{
	return shape_of_kind(BLF_CUCKOO, capacity, error_rate);
}

BlfShape
unsized(BlfKind kind)
{
	return blf_default_shape(kind);
}

const char *
describe(BlfShape shape)
{
	static const char *const names[] = {
		[BLF_PLAIN] = "bf", [BLF_COUNTING] = "cbf", [BLF_CUCKOO] = "cf"};
	static char text[128];
	int length = snprintf(text, sizeof(text), "%s(%" PRIu64 ", %g)", names[shape.kind],
						  shape.capacity, shape.error_rate);

	if (shape.counter_bits > 0)
		snprintf(text + length, sizeof(text) - length, " of %d bits", shape.counter_bits);
	if (shape.expansion > 0)
		snprintf(text + length, sizeof(text) - length, " growing by %" PRIu32, shape.expansion);
	return text;
}

BlfFilter *
empty_filter(BlfShape shape)
{
	BlfFilter *filter = blf_alloc(arena, sizeof(BlfFilter));

	blf_create(filter, &shape, arena);
	filter->key_type.family = BLF_FAMILY_NUMBER;
	return filter;
}

BlfFilter *
filter_of(BlfShape shape, Keys keys)
{
	BlfFilter *filter = empty_filter(shape);

	add_keys(filter, keys);
	return filter;
}

BlfFilter *
copy_of(const BlfFilter *filter)
{
	BlfFilter *copy = blf_alloc(arena, sizeof(BlfFilter));

	blf_copy(copy, filter, arena);
	return copy;
}

BlfFilter *
dense_copy_of(const BlfFilter *filter)
{
	BlfFilter *copy = copy_of(filter);

	blf_make_dense(copy);
	blf_settle(copy);
	return copy;
}

BlfFilter *
combined(Combine combine, const BlfFilter *a, const BlfFilter *b)
{
	BlfFilter *result = copy_of(a);

	combine(result, b);
	return result;
}

void
discard(BlfFilter *filter)
{
	blf_destroy(filter);
	blf_free(filter);
}

void
add_keys(BlfFilter *filter, Keys keys)
{
	blf_add_many(filter, keys.hashes, keys.count);
	blf_settle(filter);
}

void
remove_keys(BlfFilter *filter, Keys keys)
{
	blf_remove_many(filter, keys.hashes, keys.count);
	blf_settle(filter);
}

static void
make_call(void *argument)
{
	Call *call = argument;

	if (call->combine)
		call->combine(call->filter, call->other);
	else
		add_keys(call->filter, call->keys);
}

int
try_add(BlfFilter *filter, Keys keys)
{
	return attempt(make_call, &(Call){.filter = filter, .keys = keys});
}

int
try_combine(Combine combine, BlfFilter *into, const BlfFilter *from)
{
	return attempt(make_call, &(Call){.filter = into, .combine = combine, .other = from});
}

Bytes
portable_form(const BlfFilter *filter)
{
	size_t stored_size = blf_stored_size(filter);
	Bytes bytes = {.size = stored_size + BLF_CHECKSUM_BYTES};

	bytes.data = blf_alloc(arena, bytes.size);
	blf_write(filter, bytes.data);
	blf_append_checksum(bytes.data, stored_size);
	return bytes;
}

BlfFilter *
reread(const BlfFilter *filter)
{
	Bytes bytes = portable_form(filter);
	BlfFilter *result = blf_alloc(arena, sizeof(BlfFilter));
	const char *problem = blf_validate(result, bytes.data, bytes.size, arena);

	CHECK_THAT(problem == NULL, "a filter's own bytes are refused: %s", problem);
	return result;
}

bool
same_bytes(const BlfFilter *a, const BlfFilter *b)
{
	Bytes of_a = portable_form(a);
	Bytes of_b = portable_form(b);
	bool same = of_a.size == of_b.size && memcmp(of_a.data, of_b.data, of_a.size) == 0;

	blf_free(of_a.data);
	blf_free(of_b.data);
	return same;
}

size_t
count_found(const BlfFilter *filter, Keys keys)
{
	bool *found = blf_alloc(arena, keys.count);
	size_t count = 0;

	blf_contains_many(filter, keys.hashes, keys.count, found);
	for (size_t i = 0; i < keys.count; i++)
		count += found[i];
	blf_free(found);
	return count;
}

double
exact_error_rate(const BlfFilter *filter)
{
	double total = 0;

	for (uint32_t i = 0; i < filter->nlayers; i++)
	{
		const BlfGeometry *geometry = &filter->layers[i].geometry;
		BlfBlockCursor cursor = {0};
		double sum = 0;

		while (blf_bloom_next_block(filter, i, &cursor))
		{
			uint64_t used =
				blf_cells_used(cursor.cells, blf_block_bytes(geometry), geometry->cell_bits);

			sum += pow(ldexp((double) used, -geometry->block_log), geometry->hashes);
		}
		total += (1 - total) * sum / (double) geometry->blocks;
	}
	return total;
}
