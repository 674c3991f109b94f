# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Building a filter with an aggregate, beside count() and HyperLogLog.

need_build() {
	# Only a peer, so not worth stopping for where apt doesn't have it.
	if postgres_is_debian && apt-cache show "postgresql-$pg_major-hll" &>/dev/null; then
		need_file "$debian_servers/$pg_major/lib/hll.so" "postgresql-$pg_major-hll"
	fi
}

bench_build() {
	local type=$1 hll=false

	# Taking the size keeps the filter from being sent to the client.
	local sized="SELECT pg_column_size(${type}_agg(id, $rows)) FROM all_rows"
	local self_sized="SELECT pg_column_size(${type}_agg(id)) FROM all_rows"
	local one_worker='max_parallel_workers_per_gather = 1'

	contender floor 'SELECT count(id) FROM all_rows'
	contender sized "$sized"
	contender self-sized "$self_sized"
	contender sized-parallel "$sized" "$one_worker"
	contender self-sized-parallel "$self_sized" "$one_worker"
	if sql --command='CREATE EXTENSION IF NOT EXISTS hll' 2>/dev/null; then
		hll=true
		contender hll 'SELECT pg_column_size(hll_add_agg(hll_hash_bigint(id))) FROM all_rows'
	fi
	race

	heading "$type: build from $(grouped "$rows") distinct keys"
	report 'floor: count(id)' "$(median floor)" ms
	compare 'capacity given' sized floor "$(bloom_only "$type" '<= 1.3')"
	compare '  with a parallel worker' sized-parallel sized "$(bloom_only "$type" '< 1')"
	note_if_serial "$sized" "$one_worker"
	compare 'self-sized' self-sized floor "$(bloom_only "$type" '<= 2.5')"
	compare '  with a parallel worker' self-sized-parallel self-sized "$(bloom_only "$type" '< 1')"
	note_if_serial "$self_sized" "$one_worker"
	if $hll; then
		compare 'peer: hll_add_agg' hll floor
		compare '  capacity given, beside it' sized hll "$(bloom_only "$type" '<= 1')"
	else
		echo '  peer: hll_add_agg skipped, as hll is not installed'
	fi
}

# note_if_serial QUERY SETTING: the planner is left to choose, as it is for users.
note_if_serial() {
	[[ $(sql --command="SET $2" --command="EXPLAIN $1") == *'Partial Aggregate'* ]] ||
		echo '    (the planner did not choose a parallel aggregate)'
}
