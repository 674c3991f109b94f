/*
 * nodes.h
 *	  What our plan nodes have in common.
 */
#ifndef BLF_PLAN_NODES_H
#define BLF_PLAN_NODES_H

#include "nodes/extensible.h"

/* The names of all our paths and nodes start with this. */
#define BLF_NODE_PREFIX "Bloom"

extern Expr *blf_without_relabeling(Expr *expression);
extern bool blf_is_column_of(Expr *expression, Index relid);

/* NULL if there is none, as when another extension keeps the table's rows elsewhere. */
extern const Path *blf_find_sequential_scan(List *paths);

extern bool blf_is_heap(Oid relid);

/* Rows that are locked or changed may need rechecking, and row security must see rows first. */
extern bool blf_only_reads_rows(const PlannerInfo *root);

/* For a node's CreateCustomScanState, whose struct starts with a CustomScanState. */
extern Node *blf_make_node_state(size_t size, const CustomExecMethods *methods);

#endif
