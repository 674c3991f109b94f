# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# A probe in the Go client, beside one in bits-and-blooms/bloom.

need_go_client() {
	need_go_modules
}

# go_client_row LABEL OURS PEER
go_client_row() {
	report_ratio "$1" "$(median "$2")" ns bloom.Test "$(median "$3")" '<= 1'
}

bench_go_client_once() {
	local round

	use_go_modules
	quietly go test -C "$root/bench/go" -c -o "$work/go-bench"
	for ((round = 0; round < ROUNDS; round++)); do
		KEYS=$keys "$work/go-bench" -test.bench=. -test.benchtime="$((4 * keys))x" |
			sed -En 's|^BenchmarkProbe/([a-z_]+).*\s([0-9.]+) cpu-ns/op.*|\1 \2|p'
	done >"$work/samples"

	heading "go_client: CPU time to probe a local filter of $(grouped "$keys") keys, half of them hits"
	go_client_row MightContainInt64 typed_number peer_number
	go_client_row 'MightContain, a number' number peer_number
	go_client_row MightContainString typed_text peer_text
	go_client_row 'MightContain, a string' text peer_text
}
