# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# The Python client's modules for Django and SQLAlchemy, and its use of a recent psycopg_pool.

need_frameworks() {
	need_postgres
}

suite_frameworks() {
	if ! have micromamba; then
		skip "micromamba is missing"
		return
	fi
	use_server
	install_python_tools
	run_pytest clients/python/tests "$python_tools/python" frameworks
}
