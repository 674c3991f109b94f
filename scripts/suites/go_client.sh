# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# The client in clients/go: its own tests, and its README's example from a clone.

need_go_client() {
	need_postgres
	need_go_modules
	need_program git
}

run_go_tests() {
	BLOOMFILTER_THROWAWAY_SERVER=true race_go "$work/source/clients/go" test -vet=off -count=1 -v |
		sed -E '/^(=== |ok |PASS$)/d; s/^--- PASS:/ok -/; s/^--- (FAIL|SKIP):/not ok -/'
}

# go_readme_block LANGUAGE
go_readme_block() {
	awk -v start="\`\`\`$1" '/^```/ { inside = $0 == start; next } inside' "$work/source/clients/go/README.md"
}

# clone_go_client DIR: with the changes that the checkout has not yet committed.
clone_go_client() {
	local git=(git -C "$work/source" --git-dir="$work/go.git" --work-tree=.)

	git init --quiet --bare "$work/go.git" && "${git[@]}" add clients/go &&
		"${git[@]}" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
			commit --quiet --no-verify --message=test &&
		git clone --quiet "$work/go.git" "$1"
}

# The example says in a comment what each of its lines prints.
run_go_example() {
	local app=$work/go-app
	local -x PGDATABASE=go

	mkdir "$app" && createdb "$PGDATABASE" && clone_go_client "$work/go-clone" &&
		go_readme_block go >"$app/main.go" && quietly race_go "$app" mod init shop &&
		go_readme_block sh | sed "s|/path/to/bloomfilter|$work/go-clone|" >"$app/install" &&
		quietly env -C "$app" sh -e install &&
		gofmt -d "$app" | { ! grep ''; } && race_go "$app" vet &&
		race_go "$app" run . >"$app/output" && [[ -s $app/output ]] &&
		sed -n 's|.*) *// ||p' "$app/main.go" | diff - "$app/output"
}

suite_go_client() {
	use_server
	use_go_modules
	run_tests run_go_tests
	run_tests verdict "the client runs its README's example from a clone" run_go_example
}
