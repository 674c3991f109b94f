# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with its callers
# What a release consists of, for scripts/dist, scripts/deb and the image.

version=$(sed -n "s/^default_version = '\(.*\)'/\1/p" "$root/bloomfilter.control")
release=bloomfilter-$version

# copy_release TO: in a checkout, the files that git tracks, as they now stand.
copy_release() {
	if [[ -e $root/.git ]]; then
		git -C "$root" ls-files -z >"$work/tracked"
		copy_tree "$root" "$1" --null --files-from="$work/tracked"
	else
		copy_source "$1"
	fi
}

# xxHash is compiled into the module, so its notice goes along.
print_copyright() {
	cat "$root/LICENSE"
	printf '\nThe module includes xxHash:\n\n'
	sed '/\*\//q' /usr/include/xxhash.h
}

# publish FILE...: move them to build/, and print where they are.
publish() {
	local file

	mkdir -p "$root/build"
	for file; do
		mv "$file" "$root/build"
		echo "build/${file##*/}"
	done
}

need_debian_tools() {
	need_program dpkg-buildpackage dpkg-dev
	need_program dh debhelper
	need_file /usr/share/build-essential build-essential
}
