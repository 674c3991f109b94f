# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# A probe in the Go client, beside one in bits-and-blooms/bloom.

need_go_client() {
	need_go_modules
}

bench_go_client_once() {
	local round kind

	use_go_modules
	quietly go test -C "$root/bench/go" -c -o "$work/go-bench"
	for ((round = 0; round < ROUNDS; round++)); do
		KEYS=$keys "$work/go-bench" -test.bench=. -test.benchtime="$((4 * keys))x" |
			sed -En 's|^BenchmarkProbe/([a-z_]+)\S*\s+[0-9]+\s+([0-9.]+) ns/op.*|\1 \2|p'
	done >"$work/samples"

	heading "go_client: a probe of a local filter of $(grouped "$keys") keys, half of them hits"
	for kind in number text; do
		report_ratio "MightContain, $kind" "$(median "$kind")" ns 'bloom.Test' "$(median "peer_$kind")" '<= 1'
	done
}
