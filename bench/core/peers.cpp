/*
 * peers.cpp
 *	  Boost.Bloom's filters, with its own hash function, which is cheaper than ours.
 */
#include <boost/bloom.hpp>

extern "C"
{
#include "peers.h"
}

template <typename Layout>
constexpr Peer
make_peer()
{
	using Filter = boost::bloom::filter<int64_t, 1, Layout>;

	auto build = [](const int64_t *keys, size_t count, double error_rate) -> void *
	{ return new Filter(keys, keys + count, count, error_rate); };
	auto count_hits = [](const void *filter, const int64_t *keys, size_t count)
	{
		size_t hits = 0;

		static_cast<const Filter *>(filter)->may_contain(
			keys, keys + count, [&hits](int64_t, bool found) { hits += found; });
		return hits;
	};

	return {build, count_hits, [](void *filter) { delete static_cast<Filter *>(filter); }};
}

const Peer boost_blocks = make_peer<boost::bloom::block<uint64_t[8], 6>>();
const Peer boost_split_blocks = make_peer<boost::bloom::fast_multiblock32<8>>();
