/*
 * token.c
 *	  Tokens, which say how far a copy of a filter index has followed it.
 *
 * A token is opaque, and in the machine's byte order.  One that is not understood,
 * for whatever reason, only costs its holder a new copy.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "core/hash.h"
#include "index/filter/am.h"
#include "index/filter/filter.h"

/*
 * A follower keeps added hashes beside its copy.  It gets a new copy once they take
 * as many bytes, within these bounds on their number.
 */
#define MIN_ADDED_LIMIT 16384
#define MAX_ADDED_LIMIT 1000000

typedef struct PartToken
{
	BlfRingMark mark;
	uint64 generation; /* that was copied */
} PartToken;

struct BlfToken
{
	uint64 checksum; /* of the rest */
	uint64 added;	 /* since the copy */
	PartToken parts[FLEXIBLE_ARRAY_MEMBER];
};

static size_t
token_bytes(const BlfIndex *index)
{
	return offsetof(BlfToken, parts) + index->base.nparts * sizeof(PartToken);
}

/* The seed tells apart two indexes that have no partitions yet. */
static uint64
checksum_of(const BlfIndex *index, const BlfToken *token)
{
	return blf_hash_bytes(&token->added, token_bytes(index) - offsetof(BlfToken, added),
						  RelationGetRelid(index->base.root));
}

static bool
has_rings(const BlfIndex *index)
{
	Assert(index->base.shared.ready);
	for (int i = 0; i < index->base.nparts; i++)
	{
		if (index->parts[i].meta.ring_pages == 0)
			return false;
	}
	return true;
}

BlfToken *
blf_begin_token(BlfIndex *index)
{
	BlfToken *token;

	if (!has_rings(index))
		return NULL;
	token = palloc0(token_bytes(index));
	for (int i = 0; i < index->base.nparts; i++)
	{
		BlfPart *part = &index->parts[i];

		token->parts[i].mark = blf_ring_mark(part->index);

		/* An entry before the mark may have its bits in a layer that was listed just now. */
		blf_meta_read(part->index, &part->meta);
	}
	return token;
}

static uint64
added_limit(const BlfIndex *index)
{
	uint64 bytes = 0;

	for (int i = 0; i < index->base.nparts; i++)
	{
		const BlfGeneration *live = &index->parts[i].meta.live;

		for (uint32 layer = 0; layer < live->nlayers; layer++)
			bytes += blf_index_runs(&live->layers[layer]).count * BLCKSZ;
	}
	return Min(Max(bytes / sizeof(uint64), MIN_ADDED_LIMIT), MAX_ADDED_LIMIT);
}

BlfToken *
blf_follow_token(BlfIndex *index, const bytea *bytes, StringInfo hashes)
{
	uint64 limit;
	BlfToken *token;

	if (VARSIZE_ANY_EXHDR(bytes) != token_bytes(index) || !has_rings(index))
		return NULL;
	token = memcpy(palloc(token_bytes(index)), VARDATA_ANY(bytes), token_bytes(index));
	limit = added_limit(index);
	if (token->checksum != checksum_of(index, token) || token->added > limit)
		return NULL;

	for (int i = 0; i < index->base.nparts; i++)
	{
		PartToken *part = &token->parts[i];
		uint64 before = part->mark.position;

		if (part->generation != index->parts[i].meta.live.id ||
			!blf_ring_read(index->parts[i].index, &part->mark, limit - token->added, hashes))
			return NULL;
		token->added += part->mark.position - before;
	}
	return token;
}

bytea *
blf_finish_token(BlfIndex *index, BlfToken *token)
{
	bytea *bytes = palloc(VARHDRSZ + token_bytes(index));

	for (int i = 0; i < index->base.nparts; i++)
		token->parts[i].generation = index->parts[i].meta.live.id;
	token->checksum = checksum_of(index, token);

	SET_VARSIZE(bytes, VARHDRSZ + token_bytes(index));
	memcpy(VARDATA(bytes), token, token_bytes(index));
	return bytes;
}
