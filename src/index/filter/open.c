/*
 * open.c
 *	  Opening a filter index to probe it.
 */
#include "postgres.h"

#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "core/kinds.h"
#include "index/filter/filter.h"
#include "index/filter/am.h"

static void
read_part(BlfIndex *index, BlfPart *part)
{
	blf_meta_read(part->index, &part->meta);
	if (blf_part_was_rebuilt_unsafely(part))
		blf_set_not_ready(&index->base,
						  "Release 1.0.0 rebuilt it in VACUUM, where its expressions may have "
						  "given other keys. REINDEX it.");
	else if (!blf_part_is_complete(part, GetActiveSnapshot()))
		blf_set_not_ready(&index->base, NULL);
}

static void
describe_model(BlfIndex *index)
{
	const BlfMeta *meta =
		index->base.shared.ready && index->base.nparts > 0 ? &index->parts->meta : NULL;
	BlfShape shape = meta ? blf_generation_shape(meta, &meta->live) : blf_default_shape(BLF_PLAIN);

	/* Each part has only its share of the default. */
	if (index->base.root->rd_rel->relkind == RELKIND_PARTITIONED_INDEX &&
		!blf_rate_is_given(index->base.root))
		shape.error_rate = BLF_DEFAULT_ERROR_RATE;
	blf_create_layerless(&index->base.shared.model, BLF_MODEL, &shape,
						 meta ? &meta->key_type : &blf_index_keys(index->base.root)->key_type,
						 blf_current_arena());
}

BlfShared *
blf_open_filter_index(Relation root)
{
	BlfIndex *index = palloc(sizeof(BlfIndex));

	blf_open_index_parts(&index->base, root, &blf_index_methods);
	index->parts = palloc(index->base.nparts * sizeof(BlfPart));
	for (int i = 0; i < index->base.nparts && index->base.shared.ready; i++)
	{
		index->parts[i].index = index->base.parts[i];
		read_part(index, &index->parts[i]);
	}
	describe_model(index);
	return &index->base.shared;
}
