# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# The driver of clients/java, on HikariCP.

# shellcheck source=scripts/lib/java.sh
source "$root/scripts/lib/java.sh"

need_java_driver() {
	need_maven
}

build_java_driver() {
	local flags=(-Xlint:all -proc:none)

	[[ ${CI:-} != true ]] || flags+=(-Werror)
	build_java_client &&
		javac "${flags[@]}" -cp "$java_classpath" -d "$1" \
			"$work/source/test/guards/drivers/java/Driver.java" || return

	# The server's user may be unable to read the libraries where they are.
	tr : '\n' <<<"$java_classpath" | xargs -d '\n' cp -R -t "$1"
	cat >"$1/run" <<-END
		#!/bin/sh
		exec "$(command -v java)" $quick_jvm -cp "$1:$1/classes:$1/*" Driver
	END
	chmod a+x "$1/run"
}
