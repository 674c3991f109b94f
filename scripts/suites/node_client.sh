# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# The client in clients/node: its own tests, and its README's example from a package.

need_node_client() {
	need_postgres
	need_node
}

# The example says in a comment what each of its lines prints.
run_node_example() {
	local app=$work/node-app readme=$1/README.md
	local -x PGDATABASE=node npm_config_cache=$work/npm-cache npm_config_update_notifier=false

	mkdir "$app" && createdb "$PGDATABASE" &&
		quietly env -C "$app" npm pack "$1" &&
		quietly npm install --prefix="$app" --ignore-scripts --no-audit --no-fund pg "$app"/*.tgz &&
		awk '/^```/ { inside = $0 == "```js"; next } inside' "$readme" >"$app/example.mjs" &&
		node "$app/example.mjs" >"$app/output" && [[ -s $app/output ]] &&
		sed -n 's|.*; // ||p' "$app/example.mjs" | diff - "$app/output"
}

suite_node_client() {
	local dir=$work/source/clients/node

	use_server
	if ! install_node_modules "$dir"; then
		skip "npm could not install the client's dependencies"
		return
	fi

	# The tests start servers of their own, from the same copy of the programs.
	make_server_dir "$work/node"
	run_tests as_server_user env TMPDIR="$work/node" LC_ALL=C \
		node --test --test-reporter=tap "$dir"/test/*.test.js
	run_tests verdict "the packed client runs its README's example" run_node_example "$dir"
}
