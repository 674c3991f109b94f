/*
 * ring.c
 *	  The hashes of a filter index's latest rows, for copies that follow it.
 *
 * Writers append to the head page, so that an entry and its position change in
 * one WAL record.  When the head is full, it is copied to one of the pages after
 * it, in turn.  A reader holds one page at a time, and trusts the entries only if
 * they lead from its own digest to the head's.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/host.h"
#include "core/hash.h"
#include "index/filter/am.h"
#include "index/page.h"

#define HEAD_PAGE (BLF_METAPAGE + 1)

#define PAGE_ENTRIES ((BLCKSZ - BLF_CELLS_OFFSET - sizeof(BlfRingMark)) / sizeof(uint64) - 1)

/* What a page has where others have cells.  It is stored. */
typedef struct Ring
{
	BlfRingMark mark;
	uint64 recent_keys;
	uint64 entries[PAGE_ENTRIES];
} Ring;

/* All that follows a page's header.  The zeros stamp it with no generation. */
typedef struct Contents
{
	uint8 zeros[BLF_CELLS_OFFSET - MAXALIGN(SizeOfPageHeaderData)];
	Ring ring;
} Contents;

static Ring *
ring_in(Buffer buffer)
{
	return (Ring *) blf_run_cells(BufferGetPage(buffer));
}

static uint64
full_pages(uint64 recent_keys)
{
	return blf_round_up(recent_keys, PAGE_ENTRIES) / PAGE_ENTRIES;
}

BlockNumber
blf_ring_pages(int recent_keys)
{
	return recent_keys > 0 ? 1 + full_pages(recent_keys) : 0;
}

/* Where the entry goes once it has left the head. */
static BlockNumber
page_of(uint64 position, uint64 recent_keys)
{
	return HEAD_PAGE + 1 + position / PAGE_ENTRIES % full_pages(recent_keys);
}

static uint64
digest_with(uint64 digest, uint64 hash)
{
	return blf_hash_bytes(&hash, sizeof(hash), digest);
}

void
blf_ring_create(Relation index, ForkNumber fork, int recent_keys)
{
	Contents head = {.ring = {.mark.id = blf_random(), .recent_keys = recent_keys}};

	Assert(recent_keys > 0 && recent_keys <= BLF_MAX_RECENT_KEYS);
	for (BlockNumber i = 0; i < blf_ring_pages(recent_keys); i++)
	{
		CHECK_FOR_INTERRUPTS();
		blf_write_page(index, fork, HEAD_PAGE + i, &head, offsetof(Contents, ring.entries));
	}
}

static Buffer
lock_head(Relation index, int mode)
{
	Buffer buffer = ReadBuffer(index, HEAD_PAGE);

	LockBuffer(buffer, mode);
	if (ring_in(buffer)->recent_keys == 0 || ring_in(buffer)->recent_keys > BLF_MAX_RECENT_KEYS)
		blf_report_damaged_page(index, HEAD_PAGE);
	return buffer;
}

/* Logs the mark and one entry, and lets go of the head. */
static void
change_head(Relation index, Buffer buffer, BlfRingMark mark, size_t entry, uint64 hash)
{
	Ring *head = ring_in(buffer);
	BlfChanges changes;

	blf_start_changes(&changes, sizeof(Ring), sizeof(uint64));
	if (mark.id != head->mark.id)
		blf_note_change(&changes, offsetof(Ring, mark.id));
	blf_note_change(&changes, offsetof(Ring, mark.position));
	blf_note_change(&changes, offsetof(Ring, mark.digest));
	blf_note_change(&changes, offsetof(Ring, entries) + entry * sizeof(uint64));

	START_CRIT_SECTION();
	head->mark = mark;
	head->entries[entry] = hash;
	blf_log_run(index, buffer, &changes);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
}

void
blf_ring_append(Relation index, uint64 hash)
{
	Buffer buffer = lock_head(index, BUFFER_LOCK_EXCLUSIVE);
	const Ring *head = ring_in(buffer);
	BlfRingMark mark = head->mark;

	if (mark.position > 0 && mark.position % PAGE_ENTRIES == 0)
		blf_write_page(index, MAIN_FORKNUM, page_of(mark.position - 1, head->recent_keys),
					   PageGetContents(BufferGetPage(buffer)), sizeof(Contents));
	change_head(index, buffer,
				(BlfRingMark){mark.id, mark.position + 1, digest_with(mark.digest, hash)},
				mark.position % PAGE_ENTRIES, hash);
}

void
blf_ring_draw_id(Relation index)
{
	uint64 id = blf_random();
	Buffer buffer = lock_head(index, BUFFER_LOCK_EXCLUSIVE);
	const Ring *head = ring_in(buffer);

	change_head(index, buffer, (BlfRingMark){id, head->mark.position, head->mark.digest}, 0,
				head->entries[0]);
}

BlfRingMark
blf_ring_mark(Relation index)
{
	Buffer buffer = lock_head(index, BUFFER_LOCK_SHARE);
	BlfRingMark mark = ring_in(buffer)->mark;

	UnlockReleaseBuffer(buffer);
	return mark;
}

/* Copies the entries from one position up to another, which lie on this page, and lets it go. */
static void
copy_entries(Buffer buffer, uint64 from, uint64 to, uint64 *into)
{
	Assert(from <= to && from % PAGE_ENTRIES + (to - from) <= PAGE_ENTRIES);
	memcpy(into, ring_in(buffer)->entries + from % PAGE_ENTRIES, (to - from) * sizeof(uint64));
	UnlockReleaseBuffer(buffer);
}

bool
blf_ring_read(Relation index, BlfRingMark *mark, uint64 limit, StringInfo hashes)
{
	Buffer buffer = lock_head(index, BUFFER_LOCK_SHARE);
	BlfRingMark now = ring_in(buffer)->mark;
	uint64 recent_keys = ring_in(buffer)->recent_keys;
	uint64 first = mark->position;
	uint64 count = now.position - first;
	uint64 first_in_head;
	uint64 *entries;

	if (now.id != mark->id || now.position <= first || count > Min(limit, recent_keys))
	{
		UnlockReleaseBuffer(buffer);
		return memcmp(&now, mark, sizeof(now)) == 0;
	}

	enlargeStringInfo(hashes, (int) (count * sizeof(uint64)));
	entries = (uint64 *) (hashes->data + hashes->len);
	hashes->len += (int) (count * sizeof(uint64));

	first_in_head = Max(first, (now.position - 1) / PAGE_ENTRIES * PAGE_ENTRIES);
	copy_entries(buffer, first_in_head, now.position, entries + (first_in_head - first));
	for (uint64 from = first, to; from < first_in_head; from = to)
	{
		CHECK_FOR_INTERRUPTS();
		to = blf_round_up(from + 1, PAGE_ENTRIES);
		buffer = ReadBuffer(index, page_of(from, recent_keys));
		LockBuffer(buffer, BUFFER_LOCK_SHARE);
		copy_entries(buffer, from, to, entries + (from - first));
	}

	for (uint64 i = 0; i < count; i++)
		mark->digest = digest_with(mark->digest, entries[i]);
	mark->position = now.position;
	return mark->digest == now.digest;
}
