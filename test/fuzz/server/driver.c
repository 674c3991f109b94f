/*
 * driver.c
 *	  Runs libFuzzer inside a single-user server, for the parsers that need one.
 *
 * This is linked into the extension.  Each input is passed to the SQL function
 * fuzz(bytea) in a transaction that is then rolled back, and any error is a crash.
 */
#include "postgres.h"

#include "access/genam.h"
#include "catalog/pg_type.h"
#include "executor/spi.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/timeout.h"

#include "base/function.h"
#include "core/hash.h"

#define MAX_ARGUMENTS 32
#define TIMEOUT_MS 300000

extern int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*test)(const uint8_t *, size_t));

static SPIPlanPtr plan;

static void
call_target(const uint8_t *data, size_t size)
{
	Datum input = PointerGetDatum(cstring_to_text_with_len((const char *) data, (int) size));

	enable_timeout_after(STATEMENT_TIMEOUT, TIMEOUT_MS);
	if (SPI_execute_plan(plan, &input, NULL, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not call the target");
	disable_timeout(STATEMENT_TIMEOUT, false);
	SPI_freetuptable(SPI_tuptable);
	pfree(DatumGetPointer(input));
	SPI_rollback();
}

static int
test_one_input(const uint8_t *data, size_t size)
{
	PG_TRY();
	{
		call_target(data, size);
	}
	PG_CATCH();
	{
		EmitErrorReport();
		abort();
	}
	PG_END_TRY();
	return 0;
}

/* A procedure of libFuzzer's command line.  It ends the process. */
BLF_FUNCTION(blf_run_fuzzer)
{
	char *line = text_to_cstring(PG_GETARG_TEXT_PP(0));
	char *words[MAX_ARGUMENTS + 1] = {"fuzz"};
	char **argv = words;
	int argc = 1;

	for (char *word = strtok(line, " "); word && argc < MAX_ARGUMENTS; word = strtok(NULL, " "))
		words[argc++] = word;
	SPI_connect_ext(SPI_OPT_NONATOMIC);
	plan = SPI_prepare("SELECT fuzz($1)", 1, (Oid[]){BYTEAOID});
	SPI_keepplan(plan);
	exit(LLVMFuzzerRunDriver(&argc, &argv, test_one_input));
}

/* Replaces what follows the server's header in a page, unless given NULL.  Returns what was there.
 */
BLF_FUNCTION(blf_swap_page)
{
	const int size = BLCKSZ - MAXALIGN(SizeOfPageHeaderData);
	bytea *contents = PG_ARGISNULL(2) ? NULL : PG_GETARG_BYTEA_PP(2);
	Relation index = index_open(PG_GETARG_OID(0), AccessShareLock);
	Buffer buffer = ReadBuffer(index, PG_GETARG_INT32(1));
	char *page = PageGetContents(BufferGetPage(buffer));
	bytea *before;

	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	before = cstring_to_text_with_len(page, size);
	if (contents)
	{
		memcpy(page, VARDATA_ANY(contents), Min(size, VARSIZE_ANY_EXHDR(contents)));
		MarkBufferDirty(buffer);
	}
	UnlockReleaseBuffer(buffer);
	index_close(index, AccessShareLock);
	PG_RETURN_BYTEA_P(before);
}

/* The checksum that a token has, which anyone can compute. */
BLF_FUNCTION(blf_checksum)
{
	bytea *bytes = PG_GETARG_BYTEA_PP(0);
	uint64 sum = blf_hash_bytes(VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes), PG_GETARG_OID(1));

	PG_RETURN_BYTEA_P(cstring_to_text_with_len((const char *) &sum, sizeof(sum)));
}
