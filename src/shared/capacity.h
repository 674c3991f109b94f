/*
 * capacity.h
 *	  The limit on the capacity that a user may ask of a shared filter.
 */
#ifndef BLF_SHARED_CAPACITY_H
#define BLF_SHARED_CAPACITY_H

/* Refuses a capacity that takes so many bytes, if they are too many. */
extern void blf_check_capacity(uint64 capacity, double bytes);

#endif
