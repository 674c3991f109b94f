# shellcheck shell=bash
# Installs from conda-forge, and makes a PostgreSQL from there work like any other.

# conda_install DIR PACKAGE...
conda_install() {
	have micromamba || die "please install micromamba, which fetches ${*:2}"
	quietly micromamba create --yes --prefix "$1" --channel conda-forge "${@:2}" ||
		die "could not install ${*:2}"
}

# conda_lacks PACKAGE: true only if a search succeeded, and found nothing.
conda_lacks() {
	local answer

	answer=$(micromamba search --json --channel conda-forge "$1") &&
		[[ $answer == *'No entries matching'* ]]
}

postgres_is_conda() {
	[[ -d $("$PG_CONFIG" --bindir)/../conda-meta ]]
}

# write_conda_compiler DIR: DIR/cc stands in for conda's own toolchain, which
# PGXS names but which is rarely installed. From PostgreSQL 18 on, the build
# also assumes a warning that is new in gcc 14, and a header that glibc dropped.
# COPT comes last again, since conda's CPPFLAGS would override its -O.
write_conda_compiler() {
	mkdir -p "$1"
	echo '#include <locale.h>' >"$1/xlocale.h"
	cat >"$1/cc" <<-END
		#!/bin/sh
		for arg; do
			shift
			[ "\$arg" = -Wmissing-variable-declarations ] || set -- "\$@" "\$arg"
		done
		exec ${CC:-cc} -idirafter $1 "\$@" ${COPT:-}
	END
	chmod +x "$1/cc"
}

# relocate_conda_programs DESTDIR PROGRAM...
#
# Conda writes its prefix into each binary over a longer placeholder, after
# which PostgreSQL no longer finds its files relative to itself. The padding
# that is left has room to put DESTDIR in front of the paths that matter.
relocate_conda_programs() {
	DESTDIR=$1 LIB=$("$PG_CONFIG" --pkglibdir) SHARE=$("$PG_CONFIG" --sharedir) \
		perl -0777 -pi -e '
			my $room = length $ENV{DESTDIR};
			s/(\Q$ENV{LIB}\E|\Q$ENV{SHARE}\E)\0{$room}(?=\0)/$ENV{DESTDIR}$1/g' "${@:2}"
}
