# shellcheck shell=bash disable=SC2034,SC2154 # shares variables with its callers
# Builds clients/java with Maven.

# These make a short run start sooner.
quick_jvm='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'

# Libraries are kept here between runs. Our own package never is.
maven_repository=$(cache_dir)/maven

# Arguments that make Maven list a project's libraries in its target/classpath.
write_classpath=(org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath
	-Dmdep.outputFile=target/classpath)

need_maven() {
	need_program javac default-jdk-headless
	need_program mvn maven
}

# maven PROJECT ARGUMENT...: warnings are errors only in CI.
maven() {
	MAVEN_OPTS="$quick_jvm ${MAVEN_OPTS:-}" quietly mvn --batch-mode --quiet --file "$1" \
		-Dmaven.repo.local="$maven_repository" -Dmaven.compiler.failOnWarning="${CI:-false}" "${@:2}"
}

# Sets $java_classpath to the client and the libraries of its tests. A suite may have built it.
build_java_client() {
	local dir=$work/source/clients/java

	[[ -s $dir/target/classpath ]] || maven "$dir" compile "${write_classpath[@]}" || return
	java_classpath=$dir/target/classes:$(<"$dir/target/classpath")
}
