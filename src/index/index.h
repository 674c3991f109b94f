/*
 * index.h
 *	  A filter index as a stored filter, for bloom_contains() and its kin.
 */
#ifndef BLF_INDEX_H
#define BLF_INDEX_H

#include "index/leaf.h"
#include "stored/stored.h"

typedef struct BlfIndex
{
	BlfStored stored;
	Relation root; /* the one that was named */
	int nleaves;
	BlfLeaf *leaves; /* of use only if the filter is ready */
} BlfIndex;

/* The caller has locked the table, and then the index. */
extern BlfIndex *blf_index_open(Oid oid);

extern const BlfStoredMethods blf_index_methods;

#endif
