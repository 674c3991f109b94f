# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Measured error rate and size of filters that are filled to capacity.

# report_error_rate LABEL TYPE KEY CAPACITY RATE, where KEY is an expression in n.
report_error_rate() {
	local label=$1 type=$2 key=$3 capacity=$4 rate=$5 filters each hits expected

	# Small filters differ much from one another, so average over many.
	filters=$(calc "$capacity >= $keys ? 1 : int($keys / ($capacity + 100)) + 1")
	# Enough probes for 10,000 false positives, as far as time allows.
	each=$(calc "int((10000 / $rate < $rows ? 10000 / $rate : $rows) / $filters) + 1")

	hits=$(sql <<-END
		SET client_min_messages = error;
		WITH filled AS MATERIALIZED (
			SELECT i, (SELECT ${type}_agg($key, $capacity, $rate)
			           FROM numbers(i * $capacity, $capacity)) AS filter
			FROM numbers(0, $filters) AS filters (i))
		SELECT sum((SELECT count(*) FROM numbers($filters * $capacity + i * $each, $each)
		            WHERE ${type}_contains(filter, $key)))
		FROM filled
	END
	)

	# Three standard deviations of the count are put down to sampling.
	expected=$(calc "$filters * $each * $rate")
	judge "$hits <= 1.05 * $expected + 3 * sqrt($expected)"
	print_row "$label" "$(calc "$hits / $expected")" 'x asked' \
		"$(grouped "$hits") of $(grouped $((filters * each)))" '<= 1.05' "$verdict"
}

# report_size LABEL TYPE CAPACITY RATE [TARGET]
report_size() {
	local bytes

	bytes=$(sql --command="SELECT pg_column_size($2_agg(random_key(n), $3, $4)) FROM numbers(1, $3)")
	report "$1" "$(calc "8 * $bytes / $3")" bits/key "${5:-}"
}

bench_accuracy() {
	local type=$1 random='random_key(n)' rates=(0.1 0.01 0.001 1e-4 1e-6) rate capacity most_bits

	heading "$type: error rate when full, at $(grouped "$keys") keys unless stated;" \
		'the target allows for sampling noise'
	for rate in "${rates[@]}"; do
		report_error_rate "error_rate $rate" "$type" "$random" "$keys" "$rate"
	done
	for capacity in 1 100 10000 "$rows"; do
		report_error_rate "capacity $(grouped "$capacity")" "$type" "$random" "$capacity" 0.01
	done
	report_error_rate 'sequential keys' "$type" n "$keys" 0.01
	report_error_rate 'packed keys' "$type" '((n / 1000) << 32) | (n % 1000)' "$keys" 0.01
	report_error_rate 'uuid keys' "$type" 'md5(n::text)::uuid' "$keys" 0.01
	report_error_rate 'URL keys' "$type" "'https://example.com/item/' || n" "$keys" 0.01

	case $type in
	cbf) most_bits=42 ;;
	bf) most_bits=10.5 ;;
	cf) most_bits=11.5 ;;
	esac
	heading "$type: size when full, at $(grouped "$keys") keys unless stated"
	for capacity in 10000 "$rows"; do
		report_size "capacity $(grouped "$capacity")" "$type" "$capacity" 0.01 "<= $most_bits"
	done
	for rate in "${rates[@]}"; do
		report_size "error_rate $rate" "$type" "$keys" "$rate"
	done
}
