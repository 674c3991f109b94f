# shellcheck shell=bash
# Chooses the PostgreSQL to build against, and installs it if need be.

oldest_major=14
debian_servers=/usr/lib/postgresql

# The newest supported server that is installed, or else the distribution's own.
choose_debian_major() {
	local server major

	pg_major=0
	for server in "$debian_servers"/*/bin/postgres; do
		[[ $server =~ /([0-9]+)/bin/postgres$ ]] || continue
		major=${BASH_REMATCH[1]}
		if ((major >= oldest_major && major > pg_major)); then
			pg_major=$major
		fi
	done
	if ((pg_major == 0)); then
		refresh_apt postgresql postgresql-server-dev-all gcc make libxxhash-dev
		[[ $(apt-cache depends postgresql) =~ postgresql-([0-9]+) ]] ||
			die "apt offers no PostgreSQL server; install one and set PG_CONFIG"
		pg_major=${BASH_REMATCH[1]}
	fi
}

# Debian's pg_config comes with the client, so it says nothing about the server.
debian_decides() {
	have_apt && { ! have pg_config ||
		[[ $(command -v pg_config) == ?(/usr)/bin/pg_config ]]; }
}

# Sets $PG_CONFIG to an absolute path, and $pg_major.
find_postgres() {
	if [[ -z ${PG_CONFIG:-} ]] && debian_decides; then
		choose_debian_major
		PG_CONFIG=$debian_servers/$pg_major/bin/pg_config
	else
		have "${PG_CONFIG:=pg_config}" ||
			die "$PG_CONFIG not found; install PostgreSQL $oldest_major or later" \
				"with its server headers, or set PG_CONFIG"
		PG_CONFIG=$(command -v "$PG_CONFIG")
		[[ $PG_CONFIG == /* ]] || PG_CONFIG=$PWD/$PG_CONFIG
		[[ $("$PG_CONFIG" --version) =~ ^PostgreSQL\ ([0-9]+) ]] ||
			die "$PG_CONFIG is not PostgreSQL's pg_config"
		pg_major=${BASH_REMATCH[1]}
	fi
	((pg_major >= oldest_major)) ||
		die "PostgreSQL $pg_major is too old; set PG_CONFIG to version $oldest_major or later"
	export PG_CONFIG
}

# Whether apt can add to the chosen PostgreSQL.
postgres_is_debian() {
	have_apt && [[ $PG_CONFIG == "$debian_servers"/* ||
		$("$PG_CONFIG" --bindir) == "$debian_servers"/* ]]
}

# Everything needed to build the extension and run a server; see install_missing.
need_postgres() {
	local file

	find_postgres
	need_compiler
	if postgres_is_debian; then
		need_file "$debian_servers/$pg_major/bin/postgres" "postgresql-$pg_major"
		need_file "/usr/include/postgresql/$pg_major/server/postgres.h" \
			"postgresql-server-dev-$pg_major"
	else
		for file in "$("$PG_CONFIG" --bindir)/postgres" "$("$PG_CONFIG" --pgxs)" \
			"$("$PG_CONFIG" --includedir-server)/postgres.h"; do
			[[ -e $file ]] || die "$file is missing; install PostgreSQL's server and its headers"
		done
	fi
}

# Where PGXS keeps the test drivers.
postgres_test_dir() {
	local pgxs

	pgxs=$("$PG_CONFIG" --pgxs)
	echo "${pgxs%/makefiles/*}/test"
}

# The TAP modules. Not every build installs them, but another version's will do.
postgres_perl_dir() {
	local dir

	for dir in "$(postgres_test_dir)/perl" "$debian_servers"/*/lib/pgxs/src/test/perl; do
		if [[ -f $dir/PostgreSQL/Test/Cluster.pm ]]; then
			echo "$dir"
			return
		fi
	done
	return 1
}
