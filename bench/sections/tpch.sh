# shellcheck shell=bash disable=SC2154 # variables come from harness.sh
# The 22 queries of TPC-H, with and without join filters.

need_tpch() {
	need_python_module pip python3-pip
}

# tpch_load SCALE_FACTOR: into the schema "tpch". The queries become the files Q1 to Q22.
tpch_load() {
	# This release has the generator built in, and so downloads no extension.
	quietly "$debian_python" -m pip install --target=. --only-binary=:all: duckdb==1.2.2 ||
		die "pip could not install DuckDB"
	quietly env PYTHONPATH=. "$debian_python" "$sections/tpch.py" "$1"
	sql --single-transaction --command='CREATE SCHEMA tpch' --file=load.sql
	rm ./*.csv

	# The primary keys, and indexes for the subqueries that look up a part's or a customer's orders.
	sql <<-END
		ALTER TABLE region ADD PRIMARY KEY (r_regionkey);
		ALTER TABLE nation ADD PRIMARY KEY (n_nationkey);
		ALTER TABLE part ADD PRIMARY KEY (p_partkey);
		ALTER TABLE supplier ADD PRIMARY KEY (s_suppkey);
		ALTER TABLE partsupp ADD PRIMARY KEY (ps_partkey, ps_suppkey);
		ALTER TABLE customer ADD PRIMARY KEY (c_custkey);
		ALTER TABLE orders ADD PRIMARY KEY (o_orderkey);
		ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber);
		CREATE INDEX ON lineitem (l_partkey, l_suppkey);
		CREATE INDEX ON orders (o_custkey);
		VACUUM (ANALYZE) region, nation, part, supplier, partsupp, customer, orders, lineitem;
	END
}

# tpch_run SETTINGS STATEMENT: its rows, sorted, since a query may leave ties in any order.
tpch_run() {
	sql --command="LOAD 'bloomfilter'; SET $1" --command="$2" | sort
}

# Times each query that gets a filter, and lists its name and speedup in the file "speedups".
tpch_race() {
	local off=$default_settings on="$default_settings; SET bloomfilter.enable_join_filters = on"
	local name query plan expected actual

	for name in Q{1..22}; do
		query=$(<"$name")
		plan=$(tpch_run "$on" "EXPLAIN $query")
		[[ $plan == *BloomProbe* ]] || continue

		expected=$(tpch_run "$off" "$query")
		actual=$(tpch_run "$on" "$query")
		[[ $actual == "$expected" ]] || die "$name has other rows with join filters"
		contender off "$query" "$off"
		contender on "$query" "$on"
		ROUNDS=$long_rounds race "LOAD 'bloomfilter';"
		report_speedup "$name" "$(median on)" ms "$(median off)"
		echo "$name $(calc "$(median off) / $(median on)")" >>speedups
	done
}

bench_tpch_once() {
	local -x PGOPTIONS='-c search_path=tpch -c client_min_messages=warning'
	local factor name speedup

	factor=$(calc "0.5 * $SCALE")
	mkdir "$work/tpch"
	cd "$work/tpch" || exit
	tpch_load "$factor"

	heading "TPC-H at scale $factor, with join filters against without; default settings, $long_rounds rounds"
	: >speedups
	tpch_race
	report 'queries that get a filter, of 22' "$(wc -l <speedups)" ''
	if [[ -s speedups ]]; then
		sort -gk2 -o speedups speedups
		read -r name speedup < <(tail -n 1 speedups)
		report "the best, $name" "$speedup" x
		read -r name speedup <speedups
		report "the worst, $name" "$speedup" x
	fi
	# The others keep their plans, and so count as 1.
	report 'geometric mean of all 22' "$(awk '{ sum += log($2) } END { print exp(sum / 22) }' speedups)" x

	sql --command='DROP SCHEMA tpch CASCADE'
	cd "$OLDPWD" || exit
}
