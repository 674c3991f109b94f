# shellcheck shell=bash disable=SC2154 # variables come from scripts/lib
# The client in clients/java: its own tests, examples/spring-boot, and its README's example.

# shellcheck source=scripts/lib/java.sh
source "$root/scripts/lib/java.sh"

need_java_client() {
	need_postgres
	need_maven
	need_tcp
}

# java_readme LANGUAGE: the README's code in that language.
java_readme() {
	awk -v fence="\`\`\`$1" '/^```/ { inside = $0 == fence; next } inside' \
		"$work/source/clients/java/README.md"
}

# write_pom DIR CONTENTS
write_pom() {
	cat >"$1/pom.xml" <<-END
		<project>
			<modelVersion>4.0.0</modelVersion>
			<groupId>test</groupId> <artifactId>test</artifactId> <version>1</version>
			$2
		</project>
	END
}

# client_version_in POM
client_version_in() {
	grep -A1 '<artifactId>pgbloomfilter<' "$1" | grep -o '<version>.*'
}

# In one build the example gets the client from its source, provided that it asks for that
# version. The plugins are fetched here that the README's example then needs offline.
test_java_projects() {
	local -x PGDATABASE=java JDBC_URL
	local dir=$work/source

	JDBC_URL=$(jdbc_url)
	write_pom "$dir" '<packaging>pom</packaging>
		<modules> <module>clients/java</module> <module>examples/spring-boot</module> </modules>'
	diff <(client_version_in "$dir/clients/java/pom.xml") \
		<(client_version_in "$dir/examples/spring-boot/pom.xml") &&
		createdb "$PGDATABASE" && sql --command='CREATE EXTENSION bloomfilter' &&
		maven "$dir" --projects=clients/java,examples/spring-boot install -Dmaven.install.skip \
			-Dtest='*Test,*IT' -DargLine="$quick_jvm" "${write_classpath[@]}"
}

# It says in a comment what each of its lines prints, and must work without Spring.
run_java_example() {
	local app=$work/java-app libraries=$maven_repository
	local maven_repository=$work/java-repository
	local -x PGDATABASE=java_example

	# shellcheck disable=SC2086 # several flags
	mkdir "$app" && cp -Rs "$libraries" "$maven_repository" &&
		maven "$work/source/clients/java" --offline install -DskipTests &&
		write_pom "$app" "<dependencies>$(java_readme xml)</dependencies>" &&
		maven "$app" --offline "${write_classpath[@]}" &&
		! grep springframework "$app/target/classpath" &&
		createdb "$PGDATABASE" && java_readme sql | sql >/dev/null &&
		java_readme java >"$app/Example.java" &&
		java $quick_jvm -cp "$(<"$app/target/classpath")" "$app/Example.java" "$(jdbc_url)" \
			>"$app/output" && [[ -s $app/output ]] &&
		sed -n 's|.*println.*; // ||p' "$app/Example.java" | diff - "$app/output"
}

suite_java_client() {
	use_server
	run_tests verdict "the client and the Spring Boot example pass their tests" test_java_projects
	run_tests verdict "the installed client runs its README's example" run_java_example
}
