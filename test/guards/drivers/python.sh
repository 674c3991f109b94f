# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib

need_python_driver() {
	need_python_guard
	need_python_module psycopg_pool python3-psycopg-pool
}

build_python_driver() {
	cat >"$1/run" <<-END
		#!/bin/sh
		export PYTHONPATH=$work/source/clients/python/src PYTHONUTF8=1
		exec $debian_python $work/source/test/guards/drivers/python.py
	END
	chmod +x "$1/run"
}
