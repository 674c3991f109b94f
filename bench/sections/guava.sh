# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Getting a Guava filter of a table's keys into a Java application.

need_guava() {
	need_java
	need_tcp
}

bench_guava_once() {
	quietly javac -cp "$java_libraries" -d "$work/java" "$root/bench/sections/GuavaRace.java"
	java -cp "$java_libraries:$work/java" GuavaRace "$(jdbc_url)" "$rows" "$ROUNDS" >"$work/samples"

	heading "guava: a filter of $(grouped "$rows") keys, ready in a Java client on loopback"
	report 'bf_export, fetched and loaded' "$(median export)" ms
	compare 'peer: ids over JDBC into Guava' stream export '>= 3'
}
