# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# Probing a filter in the Java client, beside Guava, under JMH.

# shellcheck source=scripts/lib/java.sh
source "$root/scripts/lib/java.sh"

need_java_probe() {
	need_maven
}

bench_java_probe_once() {
	local dir=$work/jmh probes

	mkdir "$dir"
	sql --command="SELECT bf_agg(id, $keys) FROM some_keys" >"$dir/filter"
	sql --command='SELECT id FROM some_keys' >"$dir/keys"
	build_java_client
	quietly javac -processor org.openjdk.jmh.generators.BenchmarkProcessor \
		-cp "$java_classpath" -d "$dir" \
		"$work/source/clients/java/src/test/java/pgbloomfilter/ProbeBenchmark.java"
	quietly java -cp "$java_classpath:$dir" org.openjdk.jmh.Main -p directory="$dir" -foe true \
		-bm avgt -tu ns -opi "$keys" -f 1 -wi 3 -w 500ms -i "$ROUNDS" -r 500ms \
		-rf csv -rff "$dir/results"

	tr -d '"\r' <"$dir/results" |
		awk -F, 'NR > 1 { sub(/.*\./, "", $1); print $1 "_" $NF, $5 }' >"$work/samples"
	heading "java_probe: mightContain on a bf of $(grouped "$keys") keys, as JMH's mean"
	for probes in present absent; do
		report "$probes keys" "$(median "ours_$probes")" ns
		report_ratio 'peer: Guava' "$(median "guava_$probes")" ns ours "$(median "ours_$probes")" '>= 1'
	done
}
