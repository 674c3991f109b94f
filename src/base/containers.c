/*
 * containers.c
 *	  Looking inside array, range and multirange types.
 */
#include "postgres.h"

#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "base/base.h"

Oid
blf_contained_type(Oid base_type)
{
	Oid order;
	Oid bound;

	if (type_is_multirange(base_type))
		return get_multirange_range(base_type);
	if (!type_is_range(base_type))
		return get_element_type(base_type);

	order = lookup_type_cache(base_type, TYPECACHE_RANGE_INFO)->rng_cmp_proc_finfo.fn_oid;
	bound = get_range_subtype(base_type);
	return order == lookup_type_cache(bound, TYPECACHE_CMP_PROC)->cmp_proc ? bound : InvalidOid;
}
