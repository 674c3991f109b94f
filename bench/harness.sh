# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# Timing and reporting for the benchmarks.
#
# A section is a file sections/NAME.sh that defines bench_NAME, which is called
# with each filter type, or else bench_NAME_once. It may also define need_NAME,
# to ask for packages.
#
# Machines are noisy, so a time means little except beside a floor or a peer.
# The contenders of a race take turns, and so meet the same noise.

# psql and awk must agree on the decimal point.
export LC_ALL=C

: "${SCALE:=1}" "${ROUNDS:=7}"
[[ $SCALE =~ ^[0-9]*\.?[0-9]+$ ]] || die "SCALE must be a number, such as 0.01"
[[ $ROUNDS =~ ^[1-9][0-9]*$ ]] || die "ROUNDS must be a positive integer"

# For what takes seconds each time.
# shellcheck disable=SC2034 # the sections read it
long_rounds=$((ROUNDS < 3 ? ROUNDS : 3))

# calc EXPRESSION: floating-point arithmetic; a comparison gives 1 or 0.
calc() {
	awk "BEGIN { printf \"%.15g\", ($1) }"
}

scaled() {
	calc "int($1 * $SCALE + 0.5)"
}

rows=$(scaled 10000000) # in the table all_rows
keys=$(scaled 1000000)  # in some_keys, all of which are in all_rows
((keys >= 1000)) || die "SCALE must be at least 0.001"

# For a contender: what the benchmark's server changes, put back as users have it.
# shellcheck disable=SC2034 # the sections read it
default_settings="max_parallel_workers_per_gather = 2; SET jit = on; SET work_mem = '4MB'"

contenders=()
statements=()
met=0
missed=0

# store_filter TABLE TYPE SOURCE: a filter of SOURCE's ids, filled to capacity.
store_filter() {
	sql >/dev/null <<-END
		SET client_min_messages = error;
		DROP TABLE IF EXISTS $1;
		SELECT count(*) AS capacity FROM $3 \gset
		CREATE TABLE $1 AS SELECT $2_agg(id, :capacity) AS filter FROM $3;
		VACUUM (FREEZE, ANALYZE) $1;
	END
}

# Sampling

forget_samples() {
	: >"$work/samples"
}

# sample NAME VALUE
sample() {
	[[ -n $2 ]] || die "no measurement for $1"
	echo "$1 $2" >>"$work/samples"
}

median() {
	awk -v name="$1" '$1 == name { print $2 }' "$work/samples" | sort -g |
		awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# contender NAME STATEMENT [SETTING]: enter the next race.
contender() {
	contenders+=("$1")
	statements+=("${3:+SET $3;}
		\\timing on
		$2;
		\\timing off
		RESET ALL;")
}

# race [PREAMBLE]: time the contenders in one session, in milliseconds.
race() {
	local round i time times

	times=$(
		{
			printf '%s\n' '\o /dev/null' "${1:-}"
			for ((round = 0; round <= ROUNDS; round++)); do
				printf '%s\n' "${statements[@]}"
			done
		} | sql | awk '$1 == "Time:" { print $2 }'
	)

	# The first round only warms the caches.
	forget_samples
	i=0
	for time in $times; do
		((i < ${#contenders[@]})) || sample "${contenders[i % ${#contenders[@]}]}" "$time"
		i=$((i + 1))
	done
	contenders=()
	statements=()
}

# peak QUERY: in bytes. Every group of a GROUP BY is held in memory at once.
peak() {
	sql --set=query="$1" <<-END
		SET work_mem = '1GB';
		SET enable_sort = off;
		SELECT peak_bytes(:'query');
	END
}

# cpu_time: the milliseconds of CPU that a new backend spends on the psql script in the input.
cpu_time() {
	sql <<-END
		LOAD 'bloomfilter';
		SELECT cpu_milliseconds() AS before \\gset
		\\o /dev/null
		$(cat)
		\\o
		SELECT cpu_milliseconds() - :before;
	END
}

# tps SCRIPT OPTION...: transactions a second under pgbench.
tps() {
	pgbench --no-vacuum --protocol=prepared --file=- "${@:2}" <<<"$1" | awk '$1 == "tps" { print $3 }'
}

# deadlocks_of SCRIPT OPTION...: commits a second, and the percentage of tries that deadlock. The
# script must catch those, and count them in the sequence "deadlocks".
deadlocks_of() {
	local result deadlocks

	sql --command='ALTER SEQUENCE deadlocks RESTART'
	result=$(pgbench --no-vacuum --protocol=prepared --file=- "${@:2}" <<<"$1") || die "pgbench failed"
	deadlocks=$(sql --command="SELECT nextval('deadlocks') - 1")
	awk -v deadlocks="$deadlocks" '/actually processed/ { share = deadlocks / $NF }
		$1 == "tps" { print $3 * (1 - share), 100 * share }' <<<"$result"
}

megabytes() {
	calc "$1 / 1e6"
}

# Reporting

grouped() {
	sed -E ':more
		s/([0-9])([0-9]{3})(,|$)/\1,\2\3/
		t more' <<<"$1"
}

describe_run() {
	local cpu

	cpu=$(sed -n '/^model name/ { s/.*: //p; q; }' /proc/cpuinfo 2>/dev/null) || true
	echo "$("$PG_CONFIG" --version); ${cpu:-$(uname -m)}, $(getconf _NPROCESSORS_ONLN) CPUs"
	echo "A table of $(grouped "$rows") rows, frozen and in shared buffers; JIT off."
	echo "Medians of $ROUNDS rounds. Random bigint keys, 1% error rate and one process unless stated."
	[[ $SCALE == 1 ]] || echo "SCALE is $SCALE, but the targets are meant for 1."
}

heading() {
	printf '\n%s\n' "$*"
}

# print_row LABEL VALUE UNIT [REMARK [TARGET VERDICT]]
print_row() {
	printf '  %-38s %10.2f %-8s %-26s %-8s %s\n' "$1" "$2" "$3" "${4:-}" "${5:-}" "${6:-}" |
		sed 's/ *$//'
}

# judge CONDITION: sets $verdict.
judge() {
	if (($(calc "$1"))); then
		verdict=met
		met=$((met + 1))
	else
		verdict=MISSED
		missed=$((missed + 1))
	fi
}

# bloom_only TYPE TARGET: a cuckoo filter is judged against bf instead.
bloom_only() {
	[[ $1 == cf ]] || echo "$2"
}

# report LABEL VALUE UNIT [TARGET], with a target such as '<= 12'.
report() {
	verdict=
	[[ -z ${4:-} ]] || judge "$2 $4"
	print_row "$1" "$2" "$3" '' "${4:-}" "$verdict"
}

# print_ratio LABEL VALUE UNIT RATIO WORDS [TARGET for the ratio]
print_ratio() {
	verdict=
	[[ -z ${6:-} ]] || judge "$4 $6"
	print_row "$1" "$2" "$3" "$(printf '%6.2f x %s' "$4" "$5")" "${6:-}" "$verdict"
}

# report_ratio LABEL VALUE UNIT OTHER_NAME OTHER_VALUE [TARGET for the ratio]
report_ratio() {
	print_ratio "$1" "$2" "$3" "$(calc "$2 / $5")" "$4" "${6:-}"
}

# report_speedup LABEL TIME UNIT PEER_TIME [TARGET for how many times faster]
report_speedup() {
	print_ratio "$1" "$2" "$3" "$(calc "$4 / $2")" 'as fast' "${5:-}"
}

# compare LABEL CONTENDER OTHER [TARGET]: report from the last race.
compare() {
	report_ratio "$1" "$(median "$2")" ms "$3" "$(median "$3")" "${4:-}"
}

summarize() {
	printf '\n%d targets met, %d missed\n' "$met" "$missed"
}
