# shellcheck shell=bash source-path=SCRIPTDIR
# The one file that a script sources.

source "$(dirname -- "${BASH_SOURCE[0]}")/common.sh"
source "$root/scripts/lib/packages.sh"
source "$root/scripts/lib/postgres.sh"
source "$root/scripts/lib/conda.sh"
source "$root/scripts/lib/build.sh"
source "$root/scripts/lib/server.sh"
source "$root/scripts/lib/clients.sh"
