/*
 * overfill.c
 *	  Warns when a write leaves a named filter past twice its error rate.
 *
 * Writers share no count, so none can tell that it was the one to cross the line.
 * Each session says so once instead, until the filter's header changes.
 */
#include "postgres.h"

#include "utils/rel.h"

#include "core/cells.h"
#include "core/estimate.h"
#include "core/sizing.h"
#include "datum/datum.h"
#include "named/layers.h"
#include "named/named.h"

/* A small sample clears most filters, and a larger one confirms the rest. */
#define QUICK_ROWS 64
#define CAREFUL_ROWS 1024

/* A large filter is measured about once in so many keys. */
#define CHECK_INTERVAL 256

/* Filters that share a slot only warn more often. */
#define WARNED_SLOTS 64

typedef struct Warned
{
	Oid table;

	/* After TRUNCATE a new header has the old one's address, but another writer. */
	ItemPointerData header;
	TransactionId writer;
} Warned;

void
blf_named_check_fill(BlfNamed *named)
{
	static Warned slots[WARNED_SLOTS];
	Oid table = RelationGetRelid(named->store.table);
	Warned *warned = &slots[table % WARNED_SLOTS];
	Warned now;
	BlfFilter head;
	int depth;

	/* The caller may have written the header.  Without one, there are no keys. */
	blf_rows_see_own_writes(&named->store);
	if (!blf_rows_fetch(&named->store, BLF_HEADER_ROW, &named->row))
		return;
	now = (Warned){table, named->row.version, named->row.writer};
	if (warned->table == table && warned->writer == now.writer &&
		ItemPointerEquals(&warned->header, &now.header))
		return;

	blf_measure_cells(named, &head, QUICK_ROWS, &depth);
	if (!blf_is_overfilled(&head))
		return;
	blf_measure_cells(named, &head, CAREFUL_ROWS, &depth);
	if (!blf_is_overfilled(&head))
		return;
	blf_warn_of_overfill(&head, named->shared.name);
	*warned = now;
}

/* Is the run that was written last as full as it would be at the filter's capacity? */
static bool
last_run_is_full(BlfNamed *named, const BlfNamedLayer *layer)
{
	const BlfRuns *runs = &layer->runs;
	BlfRow *row = &named->row;
	double fill = blf_bloom_fill(&runs->geometry, named->shared.model.shape.capacity);
	const uint8 *cells = blf_named_cells(named, row, layer->slot);

	return cells &&
		   blf_cells_used(cells, blf_named_cell_bytes(named, row), runs->geometry.cell_bits) >=
			   blf_run_cells_at(runs, row->id, fill);
}

void
blf_named_check_fill_after_add(BlfNamed *named, size_t count, uint64 hash)
{
	BlfNamedLayer layer = blf_named_layer(named, 0);
	bool is_due = hash % Min(CHECK_INTERVAL, layer.runs.count) < count;

	/* Adds alone keep a growing filter within its rate. */
	if (blf_named_grows(named)
			? is_due && named->nsides > 0
			: count >= CHECK_INTERVAL || (is_due && last_run_is_full(named, &layer)))
		blf_named_check_fill(named);
}
