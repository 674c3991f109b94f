# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# Keys, arrays and filters passed through psycopg 3, asyncpg, JDBC and node-postgres.

need_clients() {
	need_postgres
	need_psycopg
	need_python_module asyncpg python3-asyncpg
	need_jdbc
	need_node
	need_tcp
}

suite_clients() {
	local dir=$work/source/test/clients

	use_server
	local -x PGDATABASE=clients PGCLIENTENCODING=UTF8
	createdb "$PGDATABASE"
	quietly sql --file="$dir/setup.sql"

	run_tests "$debian_python" "$dir/with_psycopg.py"
	run_tests "$debian_python" "$dir/with_asyncpg.py"
	run_tests java -XX:TieredStopAtLevel=1 -Dfile.encoding=UTF-8 -cp "$jdbc_jar" \
		"$dir/WithJdbc.java" "$(jdbc_url)"
	# Debian's node-pg installs only beside Debian's own Node.js.
	if install_node_modules "$dir"; then
		run_tests node "$dir/with_node.js"
	else
		skip "npm could not install node-postgres"
	fi
}
