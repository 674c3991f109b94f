# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# The core without a server, beside Boost.Bloom, which has only plain filters.

need_core() {
	need_program "${CXX:-c++}" g++
}

# Boost is built for this machine, and the core as the extension is.
core_build_race() {
	conda_install "$work/boost" 'libboost-headers>=1.90'
	quietly "${CXX:-c++}" -std=c++17 -O3 -march=native -DNDEBUG -isystem "$work/boost/include" \
		-c -o "$work/peers.o" "$root/bench/core/peers.cpp"
	quietly "${CC:-cc}" -O2 -DNDEBUG -ftree-vectorize -ffp-contract=off -I"$root/src" -o "$work/race" \
		"$root"/{bench/core/race.c,test/unit/support/host.c,src/core/*.c,src/core/*/*.c} \
		"$work/peers.o" -lstdc++ -lm
}

# core_compare LABEL CONTENDER OTHER WORK [TARGET]
core_compare() {
	report_ratio "$1" "$(median "$2_$4")" ns/key "$3" "$(median "$3_$4")" "${5:-}"
}

bench_core_once() {
	local count turns=$ROUNDS type job
	local -A targets=([bf add]='<= 1' [bf probe]='<= 0.9')

	core_build_race
	for count in "$keys" "$rows"; do
		# The extension asks for huge pages for a large table, so all contenders get them.
		GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$work/race" "$count" "$turns" >"$work/samples"
		turns=$long_rounds
		heading "core: a filter of $(grouped "$count") keys, in batches of 256; a tenth of probes hit"
		for job in add probe; do
			report "peer: Boost.Bloom, our layout, $job" "$(median "boost_$job")" ns/key
			core_compare '  its split blocks' split boost "$job"
			for type in $TYPES; do
				core_compare "  $type" "$type" boost "$job" "${targets[$type $job]:-}"
				[[ $type == cf ]] || core_compare '    without AVX2' "portable_$type" "$type" "$job"
			done
		done
		report_ratio '  bf, one key at a time' "$(median bf_single)" ns/key boost "$(median boost_probe)"
	done
}
