# shellcheck shell=bash
# Builds the extension and installs it into a private copy of the server:
#
#   $work/source    the checkout as it was when we started
#   $work/build     objects and test results
#   $work/install   the server's programs and files, with the extension added
#
# PostgreSQL finds its files relative to its executable, so the copy runs where it lies.

: "${work:=}"

# Extra compiler flags come from COPT in the environment, as for any PGXS build.
make_extension() {
	local settings=(PG_CONFIG="$PG_CONFIG" with_llvm=no) compiler

	# A binary distribution may name a compiler that only its build host had.
	read -r compiler _ < <("$PG_CONFIG" --cc)
	if [[ -n ${CC:-} ]] || ! have "$compiler"; then
		settings+=(CC="${CC:-cc}")
	fi
	make --no-print-directory -C "$work/build" -f "$work/source/Makefile" "${settings[@]}" "$@"
}

# Sets $pg_bin to the copy's programs.
copy_server() {
	local bindir dir

	# The directory may be /usr/bin, so take only what is PostgreSQL's.
	bindir=$("$PG_CONFIG" --bindir)
	pg_bin=$work/install$bindir
	mkdir -p "$pg_bin"
	cp "$bindir"/{postgres,initdb,psql,pgbench,createdb,dropdb,pg_*} "$pg_bin"
	chmod a+rx "$pg_bin"/*

	# An installed release of the extension must not show through.
	for dir in "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --sharedir)"; do
		copy_tree "$dir" "$work/install$dir" --exclude='bloomfilter[.-]*' \
			--exclude=./bitcode/bloomfilter .
	done
}

build_extension() {
	say "Building for $("$PG_CONFIG" --version)"
	[[ -d $work/source ]] || copy_source "$work/source"
	mkdir -p "$work/build"
	make_extension --silent -j2 >&2 </dev/null || die "the build failed"
	copy_server
	quietly make_extension install DESTDIR="$work/install" || die "could not install the build"
}
