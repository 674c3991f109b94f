# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# libFuzzer on every parser, under ASan and UBSan: test/fuzz/fuzz_*.c on the core's,
# and test/fuzz/server/fuzz_*.sql on those that need a server.
#
# Each target makes a fixed number of runs from its seeds. The search follows from a
# checksum of the code, so the same code gets the same inputs, and each change new ones.
# SEED chooses the search, FUZZ_SECONDS gives each target that long instead, and
# FUZZ="stored named" picks some.
# An input that fails is kept in build/fuzz, and later runs try it first.

core_runs=5000

need_fuzz() {
	need_postgres
	need_sanitizers
}

# fuzz_targets DIR SUFFIX: those that were picked, a line each.
fuzz_targets() {
	local name

	for name in $(test_names "$1" "$2"); do
		name=${name#fuzz_}
		if [[ -f $1/fuzz_$name$2 && " ${FUZZ:-$name} " == *" $name "* ]]; then
			echo "$name"
		fi
	done
}

checksum_of_code() (
	cd "$work/source" || exit
	find src test/fuzz -name '*.[ch]' -o -name '*.sql' | LC_ALL=C sort | xargs cat | cksum | cut -d' ' -f1
)

# fuzz_options NAME DIR OPTIONS: the inputs are in DIR/corpus, and a failing one goes to DIR.
# They are listed, since the order in which a directory is read differs between machines.
fuzz_options() {
	local kept=$root/build/fuzz/$1

	[[ ! -d $kept ]] || copy_tree "$kept" "$2/corpus" .
	printf %s "$(find "$2/corpus" -type f | LC_ALL=C sort | paste -sd,)" >"$2/inputs"
	echo "-seed=$fuzz_seed -max_len=2048 -artifact_prefix=$2/failed- -seed_inputs=@$2/inputs $3" \
		${FUZZ_SECONDS:+"-runs=-1 -max_total_time=$FUZZ_SECONDS"}
}

# search NAME DIR COMMAND...: run a fuzzer, and print its verdict.
search() {
	local name=$1 dir=$2 kept=$root/build/fuzz/$1 log=$work/$1.log
	shift 2

	if "$@" &>"$log" && grep -q '^Done [0-9]* runs' "$log"; then
		echo "ok - $name: $(sed -n 's/^Done //p' "$log"), $(grep -o 'cov: [0-9]*' "$log" | tail -n 1)"
		return
	fi
	sed '/^#[0-9]/d; /^Shadow bytes/,/ABORTING/d' "$log" | tail -n 200
	echo "not ok - $name"
	echo "To repeat it: SEED=$fuzz_seed FUZZ=$name ${FUZZ_SECONDS:+FUZZ_SECONDS=$FUZZ_SECONDS }scripts/test fuzz"
	if compgen -G "$dir/failed-*" >/dev/null && mkdir -p "$kept" && cp "$dir"/failed-* "$kept"; then
		echo "The input is in build/fuzz/$name."
	fi
}

fuzz_core() {
	local name dir options

	make --silent -j2 -C "$work/source/test/fuzz" BUILD="$work/fuzz" || return
	for name; do
		dir=$work/fuzz/$name
		mkdir -p "$dir/corpus"
		quietly env SEEDS="$dir/corpus" "$work/fuzz/fuzz_$name" -runs=0 || return
		read -ra options < <(fuzz_options "$name" "$dir" "-runs=$core_runs")
		search "$name" "$dir" env UBSAN_OPTIONS=print_stacktrace=1 \
			"$work/fuzz/fuzz_$name" -timeout=300 "${options[@]}"
	done
}

# fuzz_in_server DATABASE OPTIONS. A few bytes can ask for a table of 500 MiB.
fuzz_in_server() {
	as_server_user env ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=32 \
		"$pg_bin/postgres" --single -D "$work/server/data" -c log_min_messages=error "$1" \
		<<<"CALL run_fuzzer('-timeout=0 -detect_leaks=0 $2')"
}

fuzz_server() {
	local name options targets=$work/source/test/fuzz/server

	# ASan has stubs of libFuzzer's hooks, which must not win.
	build_sanitized -fsanitize=fuzzer-no-link \
		"-Wl,-Bsymbolic $(clang_runtime fuzzer_no_main a) -l:libstdc++.so.6" driver.c
	start_server
	for name; do
		as_server_user mkdir -p "$work/server/$name/corpus"
		sql --command="CREATE DATABASE fuzz_$name"
		quietly sql --dbname="fuzz_$name" --file="$targets/common.sql" \
			--file="$targets/fuzz_$name.sql" --command="CALL write_seeds('$work/server/$name/corpus')"
	done
	quietly server_ctl stop
	for name; do
		options=$(sed -n 's/^-- libFuzzer: //p' "$targets/fuzz_$name.sql")
		[[ $options == *-runs=* ]] || die "fuzz_$name.sql does not say how many runs to make"
		search "$name" "$work/server/$name" \
			fuzz_in_server "fuzz_$name" "$(fuzz_options "$name" "$work/server/$name" "$options")"
	done
}

suite_fuzz() {
	local in_core in_server fuzz_seed=${SEED:-$(checksum_of_code)}

	echo "SEED=$fuzz_seed"
	mapfile -t in_core < <(fuzz_targets "$work/source/test/fuzz" .c)
	mapfile -t in_server < <(fuzz_targets "$work/source/test/fuzz/server" .sql)
	((${#in_core[@]} + ${#in_server[@]} > 0)) || die "no fuzz target is named \"$FUZZ\""
	((${#in_core[@]} == 0)) || run_tests fuzz_core "${in_core[@]}"
	((${#in_server[@]} == 0)) || run_tests apart fuzz_server "${in_server[@]}"
}
