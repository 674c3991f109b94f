# shellcheck shell=bash disable=SC2154 # variables come from test/packages/run
# Follows the Dockerfile without Docker. A bare Debian root with a server stands in for the
# official image, and a copy of it for the build stage.

image_release=trixie

# in_root DIR COMMAND...
in_root() {
	as_root env LC_ALL=C DEBIAN_FRONTEND=noninteractive chroot "$@"
}

# make_base_image DIR
make_base_image() {
	quietly as_root debootstrap --variant=minbase "$image_release" "$1"
	as_root install -D /dev/stdin "$1/etc/postgresql-common/createcluster.d/none.conf" \
		<<<'create_main_cluster = false'
	as_root install /dev/stdin "$1/usr/sbin/policy-rc.d" <<<$'#!/bin/sh\nexit 101'
	quietly in_root "$1" apt-get install --yes --no-install-recommends postgresql

	# As for an image of some age, apt may now offer a later minor release than the server's.
	as_root sed -i -E 'p; s/ (\w+) main$/-security \1-security main/' "$1/etc/apt/sources.list"
}

# package_version DIR PACKAGE
package_version() {
	in_root "$1" dpkg-query --show "$2" | cut -f 2
}

# build_stage DIR MAJOR: the files that .dockerignore admits, and the Dockerfile's RUN line.
build_stage() {
	local server step

	server=$(package_version "$1" "postgresql-$2")
	as_root mkdir "$1/source"
	sed -n 's/^!//p' "$clone/.dockerignore" | xargs git -C "$clone" archive HEAD |
		as_root tar -C "$1/source" -xf -
	mapfile -t step < <(sed -n 's/^RUN //p' "$clone/Dockerfile" | jq --raw-output '.[]')
	quietly in_root "$1" env PG_MAJOR="$2" PG_VERSION="$server" COPT='-O0 -g0' "${step[@]}"
	[[ $(package_version "$1" "postgresql-server-dev-$2") == "$server" ]] ||
		die "the headers are not those of the image's server, $server"
}

# run_main_job_in DIR MAJOR
run_main_job_in() {
	local as_postgres=(in_root "$1" setpriv --reuid=postgres --regid=postgres --clear-groups
		env --ignore-environment PATH="/usr/lib/postgresql/$2/bin" PGDATA=/tmp/data PGHOST=/tmp)
	local installed

	quietly "${as_postgres[@]}" initdb --no-sync
	at_exit quietly "${as_postgres[@]}" pg_ctl stop --mode=immediate
	quietly "${as_postgres[@]}" pg_ctl start --log=/tmp/log --options="-h '' -k /tmp"
	installed=$("${as_postgres[@]}" psql --quiet --no-align --tuples-only --set=ON_ERROR_STOP=1 \
		<"$root/test/packages/job.sql")
	[[ $installed == "$version" ]] || die "version $installed was installed, not $version"
}

from_dockerfile() {
	local image=$work/image stage=$work/stage major staged others

	at_exit as_root rm -rf --one-file-system "$image" "$stage"
	make_base_image "$image"
	major=$(ls "$image/usr/lib/postgresql")
	as_root cp -a "$image" "$stage"
	build_stage "$stage" "$major"

	staged=$stage$(sed -n 's|^COPY --from=build \(.*\) /$|\1|p' "$clone/Dockerfile")
	others=$(find "$staged" ! -type d -printf '%P\n' | sed /bloomfilter/d)
	[[ -z $others ]] || die "the image would also get: $others"
	as_root cp -a "$staged/." "$image"
	[[ -s $image/usr/lib/postgresql/$major/lib/bitcode/bloomfilter.index.bc ]]
	grep -q xxHash "$image/usr/share/doc/bloomfilter/copyright"
	run_main_job_in "$image" "$major"
}
