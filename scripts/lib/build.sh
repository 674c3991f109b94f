# shellcheck shell=bash disable=SC2154 # the libraries share variables
# Builds the extension and installs it into a private copy of the server:
#
#   $work/source    the checkout as it was when we started
#   $work/build     objects and test results
#   $work/install   the server's programs and files, with the extension added
#
# PostgreSQL finds its files relative to its executable, so the copy runs where it lies.

compiler=${CC:-}

# Extra compiler flags come from COPT in the environment, as for any PGXS build.
make_extension() {
	make --no-print-directory -C "$work/build" -f "$work/source/Makefile" VPATH="$work/source" \
		PG_CONFIG="$PG_CONFIG" with_llvm=no ${compiler:+CC="$compiler"} "$@"
}

# Sets $pg_bin to the copy's programs.
copy_server() {
	local bindir dir

	# The directory may be /usr/bin, so take only what is PostgreSQL's.
	bindir=$("$PG_CONFIG" --bindir)
	pg_bin=$work/install$bindir
	mkdir -p "$pg_bin"
	cp "$bindir"/{postgres,initdb,psql,pgbench,createdb,dropdb,vacuumdb,pg_*} "$pg_bin"
	chmod a+rx "$pg_bin"/*
	if postgres_is_conda; then
		relocate_conda_programs "$work/install" "$pg_bin"/*
	fi

	# An installed release of the extension must not show through.
	for dir in "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --sharedir)"; do
		copy_tree "$dir" "$work/install$dir" --exclude='bloomfilter[.-]*' \
			--exclude=./bitcode/bloomfilter .
	done
}

compile_extension() {
	make_extension --silent -j2 >&2 </dev/null
}

# save_objects DIR
save_objects() {
	compile_extension && copy_tree "$work/build" "$1" --exclude='*.d' --exclude='*.so' .
}

# Scripts that have the same SHARED_WORK compile once for each server, source and set of flags.
share_objects() {
	local objects

	objects=$SHARED_WORK/objects-$({
		echo "$PG_CONFIG|${CC:-}|${COPT:-}|${ASSERTIONS:-}"
		tar -C "$work/source" --sort=name --mtime=@0 -cf - Makefile bloomfilter.control src
	} | digest)

	# The copies are newer than the source, so make has only to link them.
	make_once "$objects" save_objects "$objects" && cp -R "$objects/." "$work/build"
}

build_extension() {
	say "Building for $("$PG_CONFIG" --version)"
	[[ -d $work/source ]] || copy_source "$work/source"
	mkdir -p "$work/build"
	if postgres_is_conda; then
		write_conda_compiler "$work/conda"
		compiler=$work/conda/cc
	fi
	[[ -z ${SHARED_WORK:-} ]] || share_objects || die "the build failed"
	compile_extension || die "the build failed"
	copy_server
	quietly make_extension install DESTDIR="$work/install" || die "could not install the build"
}
