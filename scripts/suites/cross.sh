# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# The core must give the same bytes on every CPU, so run its tests on emulated ones.

# test_pinned.c holds the bytes. The others have loops that differ by CPU or byte order.
cross_topics='pinned cells batch formats'

# Debian's name for an architecture, then that of gcc and qemu. s390x is big-endian.
cross_architectures=(amd64:x86_64 arm64:aarch64 s390x:s390x)

need_cross() {
	local pair cpu

	need_compiler
	for pair in "${cross_architectures[@]}"; do
		cpu=${pair#*:}
		need_program "qemu-$cpu" qemu-user
		if [[ $cpu != "$(uname -m)" ]]; then
			need_program "$cpu-linux-gnu-gcc" "gcc-${cpu/_/-}-linux-gnu"
			need_file "/usr/$cpu-linux-gnu/lib/libc.a" "libc6-dev-${pair%:*}-cross"
		fi
	done
}

# check_on CPU [QEMU OPTION...]
check_on() {
	local make=(make --silent -C "$work/source/test/unit" BUILD="$work/cross/$1"
		CC="$1-linux-gnu-gcc" LDFLAGS=-static TOPICS="$cross_topics")

	echo "# on $*"
	"${make[@]}" -j2 && "${make[@]}" check RUN="qemu-$*"
}

# check_x86 MODEL yes|no: the emulated CPU must really have AVX2, or lack it.
check_x86() {
	local log=$work/cross-$1.log used=no

	check_on x86_64 -cpu "$1" | tee "$log" || return
	! grep -q '^ok .* avx2 batches' "$log" || used=yes
	verdict "AVX2 in use: $2" test "$used" = "$2"
}

suite_cross() {
	run_tests check_x86 qemu64 no
	run_tests check_x86 max yes
	run_tests check_on aarch64
	run_tests check_on s390x
}
