/*
 * peers.h
 *	  Boost.Bloom's filters, for a caller in C.
 */
#ifndef BENCH_PEERS_H
#define BENCH_PEERS_H

#include <stddef.h>
#include <stdint.h>

/* A filter of integers.  Each call takes all the keys, and batches them as it likes. */
typedef struct Peer
{
	void *(*build)(const int64_t *keys, size_t count, double error_rate);
	size_t (*count_hits)(const void *filter, const int64_t *keys, size_t count);
	void (*destroy)(void *filter);
} Peer;

extern const Peer boost_blocks;
extern const Peer boost_split_blocks;

#endif
