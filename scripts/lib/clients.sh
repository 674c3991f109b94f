# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with its callers
# The drivers and filter libraries of other languages, as Debian packages them.

guava_jar=/usr/share/java/guava.jar
jdbc_jar=/usr/share/java/postgresql.jar
java_libraries=$guava_jar:$jdbc_jar

go_path=/usr/share/gocode
go_bloom=github.com/bits-and-blooms/bloom

# Another python3 on the path would not see Debian's modules.
debian_python=/usr/bin/python3

need_jdbc() {
	need_program javac default-jdk-headless
	need_file "$jdbc_jar" libpostgresql-jdbc-java
}

need_java() {
	need_jdbc
	need_file "$guava_jar" libguava-java
}

# need_python_module MODULE PACKAGE
need_python_module() {
	"$debian_python" -c "import $1" 2>/dev/null || note_missing "$1" "$2"
}

need_psycopg() {
	need_python_module psycopg python3-psycopg
}

need_node() {
	need_program node nodejs
	need_program npm
}

# install_node_modules DIR: those in its package-lock.json.
install_node_modules() {
	quietly env -C "$1" npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier \
		--fetch-retries=1 --cache="$work/npm-cache"
}

need_go() {
	need_program go golang-go
	need_file "$go_path/src/$go_bloom" golang-github-willf-bloom-dev
}

# use_debian_go DIR: without modules, Go takes libraries from GOPATH and downloads
# nothing. It then needs the import path's /v3 as a directory, which DIR supplies.
use_debian_go() {
	mkdir -p "$1/src/$go_bloom"
	ln -s "$go_path/src/$go_bloom" "$1/src/$go_bloom/v3"
	export GO111MODULE=off GOPATH=$1:$go_path GOCACHE=$1/cache GOFLAGS='' CGO_ENABLED=0
}

# The race detector links with C.
need_go_modules() {
	need_program go golang-go
	need_compiler
}

# Debian's Go may be too old for clients/go, and conda-forge's then takes its place.
use_go_modules() {
	local dir=${SHARED_WORK:-$work}/go-toolchain

	if ! go list -C "$root/clients/go" -m &>/dev/null; then
		make_once "$dir" conda_install "$dir" go-nocgo
		export PATH=$dir/bin:$PATH CC=${CC:-cc}
	fi
}

# race_go DIR ARGUMENT...: the go command, with the race detector. With the same flags for tests,
# programs and vet, Go's cache lets them share compiled packages. These flags compile fastest.
race_go() {
	use_go_modules
	env -C "$1" CGO_ENABLED=1 GOFLAGS="-race -buildvcs=false '-gcflags=all=-N -l -dwarf=false'" go "${@:2}"
}

# For a server that was started after need_tcp. The driver reads $PGPASSFILE.
jdbc_url() {
	echo "jdbc:postgresql://127.0.0.1:$PGPORT/$PGDATABASE?user=$PGUSER"
}

# What clients/python depends on.
need_python_guard() {
	need_psycopg
	need_python_module xxhash python3-xxhash
}

# The same from conda-forge, with the linters and the frameworks: Debian's are too old
# for psycopg 3. Sets $python_tools to the directory of its programs.
install_python_tools() {
	local dir=${SHARED_WORK:-$work}/python

	make_once "$dir" conda_install "$dir" psycopg psycopg-pool python-xxhash django \
		sqlalchemy alembic pytest mypy ruff
	python_tools=$dir/bin
}

# run_pytest DIR PYTHON ARGUMENT...: the tests in that folder of the source. They start
# servers of their own, from the build that use_server made.
run_pytest() {
	make_server_dir "$work/$suite"
	run_tests as_server_user env -C "$work/source/$1" PATH="$PATH:/usr/sbin" \
		HOME="$work/$suite" PYTHONDONTWRITEBYTECODE=1 \
		"$2" -m pytest --quiet -p no:cacheprovider --basetemp="$work/$suite/tmp" "${@:3}"
}
