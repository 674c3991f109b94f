# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Building a filter with an aggregate, beside count() and HyperLogLog.

need_build() {
	# Only a peer, so not worth stopping for where apt doesn't have it.
	if postgres_is_debian && apt-cache show "postgresql-$pg_major-hll" &>/dev/null; then
		need_file "$debian_servers/$pg_major/lib/hll.so" "postgresql-$pg_major-hll"
	fi
}

bench_build() {
	local type=$1 hll=false one_process='<= 0.65'

	[[ $type != cf ]] || one_process='<= 1.2'

	# Taking the size keeps the filter from being sent to the client.
	local floor='SELECT count(id) FROM all_rows'
	local sized="SELECT pg_column_size(${type}_agg(id, $rows)) FROM all_rows"
	local self_sized="SELECT pg_column_size(${type}_agg(id)) FROM all_rows"

	contender count-default "$floor" "$default_settings"
	contender sized-default "$sized" "$default_settings"
	contender self-sized-default "$self_sized" "$default_settings"
	contender count "$floor"
	contender sized "$sized"
	contender self-sized "$self_sized"
	contender repeated "SELECT pg_column_size(${type}_agg(id % $((keys / 2)))) FROM all_rows"
	contender count-repeated "SELECT count(id % $((keys / 2))) FROM all_rows"
	contender ordinary "$sized" 'bloomfilter.enable_bloomagg = off'
	if sql --command='CREATE EXTENSION IF NOT EXISTS hll' 2>/dev/null; then
		hll=true
		contender hll 'SELECT pg_column_size(hll_add_agg(hll_hash_bigint(id))) FROM all_rows'
	fi
	race

	heading "$type: build from $(grouped "$rows") distinct keys, at default settings"
	report 'floor: count(id)' "$(median count-default)" ms
	compare 'capacity given' sized-default count-default "$(bloom_only "$type" '<= 0.8')"
	compare 'self-sized' self-sized-default count-default "$(bloom_only "$type" '<= 1.2')"

	heading "$type: the same in one process"
	report 'floor: count(id)' "$(median count)" ms
	compare 'capacity given' sized count "$one_process"
	compare '  without BloomAggregate' ordinary count
	compare 'self-sized' self-sized count "$(bloom_only "$type" '<= 0.9')"
	report_ratio '  each key ten times' "$(median repeated)" ms count "$(median count-repeated)"
	if $hll; then
		compare 'peer: hll_add_agg' hll count
		compare '  capacity given, beside it' sized hll "$(bloom_only "$type" '<= 1')"
	else
		echo '  peer: hll_add_agg skipped, as hll is not installed'
	fi
}
