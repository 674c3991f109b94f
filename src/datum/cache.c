/*
 * cache.c
 *	  Lets a call site read filter arguments, row after row, without copying them.
 *
 * A stored filter arrives as a TOAST pointer on every row.  We can't tell one
 * probe of each of many filters from the start of a long scan against one, so we
 * fetch just the blocks that are probed, and load the whole value once those
 * excerpts have cost as much as loading would.  Neither pattern then pays more than
 * about twice its best price.  A counting filter is loaded as its one-bit image
 * where that will do, since a scan waits mostly on the CPU's caches.
 *
 * An address never identifies a value, because memory is reused.  A TOAST
 * pointer does, within one transaction; and so do a value's own bytes.  What is
 * read of a toasted value lies in pool.c, where other call sites find it too.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "core/algebra.h"
#include "core/codec.h"
#include "datum/cache.h"

/* Fetching an excerpt takes as long as loading this much of the whole. */
#define EXCERPT_COST_BYTES 8192

/* A probe of the image saves as much time as converting this much takes. */
#define IMAGE_GAIN_BYTES 16

/* Holds nearly every head, and lies within the first TOAST chunk. */
#define FIRST_EXCERPT_BYTES 1024

/* The latest value that was neither out of line nor compressed. */
struct BlfPlainValue
{
	MemoryContext context;
	BlfFilter filter;
	void *head;
	size_t head_bytes; /* 0 until the rest is valid */
	uint64 stored_size;
	uint64 probes;
};

bool
blf_expression_is_constant(const Node *expression)
{
	if (IsA(expression, Param))
		return ((const Param *) expression)->paramtypmod == BLF_CONSTANT_TYPMOD;
	return IsA(expression, Const);
}

static bool
argument_is_constant(FmgrInfo *flinfo, int argument)
{
	Node *source = blf_argument_expression(flinfo, argument);

	return source && blf_expression_is_constant(source);
}

void
blf_cache_init(BlfCache *cache, BlfNeed need, bool is_constant, MemoryContext context)
{
	*cache = (BlfCache){.need = need, .argument_is_constant = is_constant, .context = context};
}

void
blf_cache_init_for_call(BlfCache *cache, BlfNeed need, FmgrInfo *flinfo, int argument)
{
	blf_cache_init(cache, need, argument_is_constant(flinfo, argument), flinfo->fn_mcxt);
}

static const uint8 *
read_excerpt(BlfSource *source, uint64_t offset, size_t length)
{
	BlfPooled *entry = (BlfPooled *) source;
	MemoryContext outer = MemoryContextSwitchTo(entry->context);
	struct varlena *excerpt = detoast_attr_slice(entry->key.value, (int32) offset, (int32) length);

	MemoryContextSwitchTo(outer);
	if (entry->excerpt)
		pfree(entry->excerpt);
	entry->excerpt = excerpt;
	entry->reads++;

	if (VARSIZE_ANY_EXHDR(excerpt) != length)
		blf_fail(BLF_DAMAGED, "It is shorter than its head says.");
	return (const uint8 *) VARDATA_ANY(excerpt);
}

static bool
wants_image(const BlfCache *cache, const BlfFilter *filter)
{
	return cache->need == BLF_NEED_MEMBERSHIP && filter->shape.kind == BLF_COUNTING &&
		   blf_is_dense(filter);
}

/* Values with the same head differ only in where their tables are. */
static const BlfFilter *
open_in_memory(BlfCache *cache, const struct varlena *value, size_t probes)
{
	const uint8 *stored = (const uint8 *) VARDATA_ANY(value);
	size_t size = VARSIZE_ANY_EXHDR(value);
	BlfPlainValue *plain = cache->plain;

	if (!plain)
	{
		plain = MemoryContextAllocZero(cache->context, sizeof(BlfPlainValue));
		plain->context =
			AllocSetContextCreate(cache->context, "bloomfilter cache", ALLOCSET_DEFAULT_SIZES);
		cache->plain = plain;
	}

	if (plain->head_bytes == 0 || plain->stored_size != size ||
		memcmp(plain->head, stored, plain->head_bytes) != 0)
	{
		*plain = (BlfPlainValue){.context = plain->context, .stored_size = size};
		MemoryContextReset(plain->context);
		blf_open_head(&plain->filter, stored, size, blf_arena(plain->context));
		plain->head = MemoryContextAlloc(plain->context, blf_head_size(stored));
		memcpy(plain->head, stored, blf_head_size(stored));
		plain->head_bytes = blf_head_size(stored);
	}
	blf_attach(&plain->filter, stored);

	plain->probes += probes;
	if (cache->argument_is_constant && !wants_image(cache, &plain->filter))
		cache->constant = &plain->filter;
	else if (cache->argument_is_constant && plain->probes * IMAGE_GAIN_BYTES >= size)
	{
		BlfFilter *image = MemoryContextAlloc(plain->context, sizeof(BlfFilter));

		blf_drop_counters(image, &plain->filter, blf_arena(plain->context));
		cache->constant = image;
	}
	return &plain->filter;
}

static void
read_head(BlfPooled *entry)
{
	const uint8 *head;

	entry->source = (BlfSource){read_excerpt};
	entry->stored_size = toast_raw_datum_size(PointerGetDatum(entry->key.value)) - VARHDRSZ;

	head = read_excerpt(&entry->source, 0, Min(entry->stored_size, FIRST_EXCERPT_BYTES));
	if (entry->stored_size > FIRST_EXCERPT_BYTES && blf_head_size(head) > FIRST_EXCERPT_BYTES)
		head = read_excerpt(&entry->source, 0, Min(entry->stored_size, blf_head_size(head)));
	blf_open_head(&entry->filter, head, entry->stored_size, blf_arena(entry->context));
	blf_attach_source(&entry->filter, &entry->source);
	entry->has_head = true;
}

/* Copying aligns the tables to cache lines, which the detoasted bytes are not. */
static void
load(BlfCache *cache, BlfPooled *entry)
{
	struct varlena *value;
	BlfFilter whole;
	BlfFilter loaded;

	value = detoast_attr(entry->key.value);
	blf_open_flat(&whole, value, blf_current_arena());
	if (wants_image(cache, &entry->filter))
		blf_drop_counters(&loaded, &whole, blf_arena(entry->context));
	else
		blf_copy(&loaded, &whole, blf_arena(entry->context));
	blf_destroy(&whole);
	pfree(value);

	entry->filter = loaded;
	entry->is_loaded = true;
}

static bool
can_be_excerpted(struct varlena *value)
{
	struct varatt_external pointer;

	if (!VARATT_IS_EXTERNAL_ONDISK(value))
		return false;
	VARATT_EXTERNAL_GET_POINTER(pointer, value);
	return !VARATT_EXTERNAL_IS_COMPRESSED(pointer);
}

static bool
is_worth_loading(const BlfPooled *entry, size_t probes)
{
	uint64 excerpts = entry->reads + probes * entry->filter.nlayers;

	return !blf_is_dense(&entry->filter) || !can_be_excerpted(entry->key.value) ||
		   excerpts * EXCERPT_COST_BYTES >= entry->stored_size;
}

static const BlfFilter *
open_toasted(BlfCache *cache, struct varlena *value, size_t probes)
{
	BlfPooled *entry;

	cache->toasted = NULL;
	if (!cache->pin)
		cache->pin = blf_make_pin(cache->context);
	entry = blf_move_pin(cache->pin, (BlfPoolKey){value, cache->need});
	if (!entry->has_head)
		read_head(entry);
	if (cache->need != BLF_NEED_HEAD && !entry->is_loaded)
	{
		if (!is_worth_loading(entry, probes))
			return &entry->filter;
		load(cache, entry);
	}
	if (VARATT_IS_EXTERNAL_ONDISK(value))
	{
		memcpy(cache->toast_pointer, value, TOAST_POINTER_SIZE);
		cache->transaction = blf_local_transaction_id();
		cache->toasted = &entry->filter;
	}
	return &entry->filter;
}

const BlfFilter *
blf_cache_look_up(BlfCache *cache, Datum datum, size_t probes)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(datum);

	if (VARATT_IS_EXTERNAL_ONDISK(value) || VARATT_IS_COMPRESSED(value))
		return open_toasted(cache, value, probes);

	/* Expanded, or an indirect pointer from logical decoding. */
	if (VARATT_IS_EXTERNAL(value))
		return blf_datum_read(datum);
	return open_in_memory(cache, value, probes);
}

const BlfFilter *
blf_first_argument_head(FunctionCallInfo fcinfo)
{
	FmgrInfo *flinfo = fcinfo->flinfo;

	if (!flinfo->fn_extra)
	{
		flinfo->fn_extra = MemoryContextAllocZero(flinfo->fn_mcxt, sizeof(BlfCache));
		blf_cache_init_for_call(flinfo->fn_extra, BLF_NEED_HEAD, flinfo, 0);
	}
	return blf_cache_open(flinfo->fn_extra, PG_GETARG_DATUM(0), 0);
}
