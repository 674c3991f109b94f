# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/lib
# shellcheck disable=SC2030,SC2031 # each cluster has its own $work
# Each earlier release fills a cluster, and the present code is then installed over it.
# UPDATE picks releases.

# shellcheck source=scripts/lib/sample.sh
source "$root/scripts/lib/sample.sh"

releases=(1.0.0 1.1.0)

need_update() {
	need_postgres
}

# in_database NAME COMMAND...: its verdicts are labelled with the release and the name.
in_database() {
	PGDATABASE=$1 "${@:2}" | sed -E "s/^(not )?ok - /&from $release, $1: /"
}

# run_inputs NAME [PSQL ARGUMENT...]: the files of that name, from the first release up to $release.
run_inputs() {
	local each

	for each in "${releases[@]}"; do
		[[ ! -f $inputs/$each/$1 ]] || sql --file="$inputs/$each/$1" "${@:2}" || return
		[[ $each != "$release" ]] || break
	done
}

# create_database NAME FILE
create_database() {
	createdb "$1"
	sql --dbname="$1" --command='CREATE EXTENSION bloomfilter' --file="$2" >/dev/null
}

has_our_scripts() {
	local script

	for script in "$work/install$("$PG_CONFIG" --sharedir)"/extension/bloomfilter--*.sql; do
		cmp "$script" "$present/source/sql/extension/${script##*/}" || return
	done
}

start_old_release() {
	mkdir "$work/source"
	tar -C "$work/source" --no-same-owner -xzf "$inputs/$release/source.tar.gz"

	# Its speed doesn't matter, and nobody can mend what a later compiler warns of in it.
	COPT='-O0 -g0 -w' build_extension
	start_server
	verdict "$release's scripts are those that we ship" has_our_scripts
}

fill_databases() {
	local name

	for name in not_updated updated; do
		create_database "$name" "$present/source/test/fixtures/sample.sql"
		run_inputs stored.sql --dbname="$name" >/dev/null
		run_inputs dependents.sql --dbname="$name" >/dev/null
		PGDATABASE=$name describe_sample >"$work/$name.sample"
	done
	pg_dump --no-sync --file="$work/dump.sql" updated
	sql --dbname=updated --command='TABLE sample.contents' >"$work/contents"
	run_inputs use_dependents.sql --dbname=updated >"$work/dependents"
}

damage_indexes() {
	create_database rebuilt "$inputs/1.0.0/rebuilt.sql"
	in_database rebuilt check_states '1.0.0 trusts every index, and has damaged one' \
		"CASE name WHEN 'suspect_setting' THEN 'damaged' ELSE 'working' END"
}

install_present_release() {
	local target=$work/install

	work=$present quietly make_extension install DESTDIR="$target"
}

# check_states DESCRIPTION STATE: an expression for what rebuilt.sql's report says of each index.
check_states() {
	verdict "$1" prints '9|' sql --command="
		SELECT count(*), string_agg(report::text, ', ') FILTER (WHERE state <> $2) FROM report"
}

check_rebuilt_indexes() {
	local distrusted="CASE WHEN name LIKE 'suspect%' THEN 'distrusted' ELSE 'working' END"

	check_states 'only the suspect indexes are distrusted' "$distrusted"
	sql --command='ALTER EXTENSION bloomfilter UPDATE'
	check_states 'the update leaves them so' "$distrusted"
	sql --command='INSERT INTO vacuumed SELECT * FROM candidates WHERE id > 2000' \
		--command='DELETE FROM vacuumed WHERE id > 2000' --command='VACUUM vacuumed'
	check_states 'so does VACUUM' "$distrusted"
	sql --command='REINDEX TABLE vacuumed' --command='REINDEX INDEX CONCURRENTLY suspect_partition'
	check_states 'REINDEX makes them work' "'working'"
}

# check_database VERSION RESTORED: the latter is true or false.
check_database() {
	verdict "the extension is at $1" prints "$1" \
		sql --command="SELECT extversion FROM pg_extension WHERE extname = 'bloomfilter'"
	verdict 'views, defaults and functions give the same results' \
		prints "$(<"$work/dependents")" run_inputs use_dependents.sql
	if $2; then
		check_restored_sample
	else
		check_sample "$work/$PGDATABASE.sample"
	fi
	run_inputs check_stored.sql --set=restored="$2" || echo 'not ok - check_stored.sql runs to its end'
}

# A restore builds the indexes again, so their layers and false positives differ.
check_restored_sample() {
	verdict 'filters have the same bytes' prints "$(<"$work/contents")" \
		sql --command='TABLE sample.contents'
	check_sample_works
}

update_cluster() {
	local version

	start_old_release
	fill_databases
	[[ $release != 1.0.0 ]] || damage_indexes
	install_present_release
	quietly server_ctl restart --log="$server_log"
	version=$(sql --command="SELECT default_version FROM pg_available_extensions
		WHERE name = 'bloomfilter'")

	in_database not_updated check_database "$release" false

	sql --dbname=updated --command='ALTER EXTENSION bloomfilter UPDATE'
	in_database updated check_database "$version" false

	createdb restored
	sql --dbname=restored --file="$work/dump.sql" >/dev/null
	in_database restored check_database "$version" true

	[[ $release != 1.0.0 ]] || in_database rebuilt check_rebuilt_indexes
}

suite_update() {
	local present=$work inputs=$work/source/test/update release

	use_server
	local server_settings=("${server_settings[@]}" 'jit = off')
	local server_has_tcp=false

	for release in ${UPDATE:-${releases[*]}}; do
		[[ " ${releases[*]} " == *" $release "* ]] || die "unknown release \"$release\"; choose from: ${releases[*]}"

		# Under run_tests, a failed step would not stop the script.
		in_cluster "$work/$release" update_cluster >"$work/update.results"
		run_tests cat "$work/update.results"
	done
}
