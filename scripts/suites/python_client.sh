# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# The Python client, without its frameworks. PYTEST picks tests, as pytest -k does.

need_python_client() {
	need_postgres
	need_python_guard
	need_python_module psycopg_pool python3-psycopg-pool
	need_python_module pytest python3-pytest
	need_python_module pip python3-pip
	need_python_module setuptools python3-setuptools
	need_python_module wheel python3-wheel
	need_program git
}

suite_python_client() {
	use_server
	run_pytest clients/python/tests "$debian_python" --ignore=frameworks -k "${PYTEST:-}"
}
