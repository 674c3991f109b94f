# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib

need_node_driver() {
	need_node
}

# Inside a copy of the package, the driver finds it and node-postgres by name.
build_node_driver() {
	copy_tree "$work/source/clients/node" "$1" --exclude=./node_modules . &&
		cp "$work/source/test/guards/drivers/node.js" "$1" &&
		install_node_modules "$1" &&
		printf '#!/bin/sh\nexec node %s/node.js\n' "$1" >"$1/run" &&
		chmod +x "$1/run"
}
