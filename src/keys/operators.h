/*
 * operators.h
 *	  Which hashes an operator agrees with: those that are the same for all that it calls equal.
 */
#ifndef BLF_KEYS_OPERATORS_H
#define BLF_KEYS_OPERATORS_H

typedef struct BlfOperator
{
	Oid left_type;
	Oid right_type;
	bool is_built_in;

	/* If its types can be keys, it compares just what we hash of them. */
	bool agrees_with_keys;

	/* PostgreSQL's own hash functions for its two sides, or InvalidOid. */
	Oid left_hash;
	Oid right_hash;
} BlfOperator;

/* The collation may be InvalidOid. */
extern BlfOperator blf_examine_operator(Oid opno, Oid collation);

#endif
