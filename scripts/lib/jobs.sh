# shellcheck shell=bash disable=SC2154 # the libraries share variables
# A queue of commands. Each core takes the next one when it is free, so add the longest first.

job_names=()
job_commands=()
total_passed=0
total_failed=0

# The last line of scripts/test.
score_line='^[0-9]+ passed, [0-9]+ failed$'

# add_job NAME COMMAND...
add_job() {
	job_names+=("$1")
	job_commands+=("$(printf '%q ' "${@:2}")")
}

# run_job NUMBER DIR: shows the output when the job has ended, and leaves its score in DIR.
run_job() {
	local name=${job_names[$1]} start=$SECONDS status passed=0 failed=0

	echo "=== $name: started at $start s"
	# As the condition of an "if", the subshell would ignore set -e.
	set +e
	(
		set -e
		start_exit_actions
		eval "${job_commands[$1]}"
	) &>"$2/log" </dev/null
	status=$?
	set -e

	# A job that keeps no score counts as one test.
	read -r passed _ failed _ < <(grep -aE "$score_line" "$2/log" | tail -n 1) ||
		passed=$((status == 0)) failed=0
	((status == 0 || failed > 0)) || failed=1
	echo "$passed $failed $((SECONDS - start))" >"$2/score"

	echo "=== $name: ended at $SECONDS s" >>"$2/log"
	flock "$queue" cat "$2/log"
}

# Of the workers that try to make a job's directory, only one succeeds.
take_jobs() {
	local job

	# A background process would ignore Ctrl-C.
	trap - INT QUIT
	for job in "${!job_names[@]}"; do
		if mkdir "$queue/$job" 2>/dev/null; then
			run_job "$job" "$queue/$job"
		fi
	done
}

# Runs the jobs, whether or not some fail, and empties the queue. Prints each one's
# time, and adds to $total_passed and $total_failed.
run_jobs() {
	local queue core job passed failed seconds

	queue=$(mktemp -d "$work/queue.XXXXXX")
	for ((core = $(nproc); core > 0; core--)); do
		take_jobs &
	done
	wait

	echo
	for job in "${!job_names[@]}"; do
		# A job whose worker was killed has no score.
		read -r passed failed seconds <"$queue/$job/score" || passed=0 failed=1 seconds=0
		printf '%5d s  %-6s  %s\n' "$seconds" "$( ((failed == 0)) && echo ok || echo FAILED)" \
			"${job_names[job]}"
		total_passed=$((total_passed + passed))
		total_failed=$((total_failed + failed))
	done
	job_names=()
	job_commands=()
}
