# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib

need_go_driver() {
	need_go_modules
}

# A race ends the driver, which fails the scenario.
build_go_driver() {
	race_go "$work/source/clients/go" build -o "$1/driver" "$work/source/test/guards/drivers/driver.go" &&
		printf '#!/bin/sh\nGORACE=halt_on_error=1 exec %s\n' "$1/driver" >"$1/run" &&
		chmod +x "$1/run"
}
