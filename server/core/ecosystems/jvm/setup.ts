import type { SetupRules } from "../ecosystem";
import { providePrefetch } from "../prefetch";

const JAVA_SETTINGS = `
# Java has its own ways to name a proxy and a certificate.
provide_java_settings() {
  keytool -importcert -noprompt -file "$SSL_CERT_FILE" -keystore "$SSL_CERT_FILE.p12" -storepass gateway 2>/dev/null
  local port=\${HTTPS_PROXY##*:} scheme proxies mirror
  JAVA_TOOL_OPTIONS+=" -Djavax.net.ssl.trustStore=$SSL_CERT_FILE.p12 -Djavax.net.ssl.trustStorePassword=gateway"
  for scheme in http https; do
    JAVA_TOOL_OPTIONS+=" -D$scheme.proxyHost=127.0.0.1 -D$scheme.proxyPort=$port"
    proxies+="<proxy><id>$scheme</id><protocol>$scheme</protocol><host>127.0.0.1</host><port>$port</port></proxy>"
  done
  # A build is too short for the optimising compiler to pay. Tests run in a JVM of their own, which keeps it.
  export JAVA_TOOL_OPTIONS+=" -XX:TieredStopAtLevel=1"
  echo 'MAVEN_OPTS="-XX:TieredStopAtLevel=1 $MAVEN_OPTS"' >"$HOME/.mavenrc"
  mkdir -p "$HOME/.m2" "$HOME/.gradle/init.d"
  if [ -n "$MAVEN_MIRROR" ]; then
    export MVNW_REPOURL=\${MAVEN_MIRROR%/}
    mirror="<mirror><id>central</id><mirrorOf>central</mirrorOf><url>$MAVEN_MIRROR</url></mirror>"
    # Gradle keeps its downloads by address, so gates need this script too.
    cat >"$HOME/.gradle/init.d/mirror.gradle" <<END
def redirect = { repositories ->
  repositories.withType(MavenArtifactRepository).configureEach { repository ->
    if (!(repository.url?.host in ['repo.maven.apache.org', 'repo1.maven.org'])) return
    repository.url = URI.create('$MAVEN_MIRROR')
    repository.allowInsecureProtocol = true
  }
}
beforeSettings { [it.buildscript, it.pluginManagement, it.dependencyResolutionManagement]*.repositories.each(redirect) }
allprojects { [it.buildscript, it]*.repositories.each(redirect) }
END
  fi
  echo "<settings><proxies>$proxies</proxies><mirrors>$mirror</mirrors></settings>" >"$HOME/.m2/settings.xml"
  printf '%s\\n' org.gradle.daemon=false org.gradle.java.installations.auto-download=false \\
    kotlin.compiler.execution.strategy=in-process >"$HOME/.gradle/gradle.properties"
}`;

/** In place of an older one on the machine. Parent POMs and plugins ask for 3.9, where the project itself does not show it. */
const CURRENT_MAVEN = "3.9.11";

const MAVEN = `
# A wrapper's script may not be executable, or may keep its own jar in the checkout. So its Maven is installed as mvn.
provide_maven() {
  local version folder=$HOME/.m2/maven
  version=$(sed -nE 's/^ *distributionUrl.*apache-maven-([0-9A-Za-z.-]+)-bin.*/\\1/p' \\
    .mvn/wrapper/maven-wrapper.properties 2>/dev/null) || true
  [ ! -e "$folder" ] || return 0
  if [ -z "$version" ]; then
    [[ $(mvn -B -v 2>&1) =~ Maven\\ 3\\.[0-8]\\. ]] || return 0
    version=${CURRENT_MAVEN}
  fi
  local url=\${MVNW_REPOURL:-https://repo.maven.apache.org/maven2}/org/apache/maven/apache-maven/$version
  url+=/apache-maven-$version-bin.tar.gz
  mkdir "$folder"
  if has curl; then curl -fsSL "$url"; else wget -nv -O- "$url"; fi | tar -xz --strip-components=1 -C "$folder" ||
    { rm -rf "$folder"; echo "Maven $version could not be downloaded from $url."; return 1; }
  ln -sf "$folder/bin/mvn" "$HOME/.local/bin/mvn"
  hash -r
}
# Surefire and Failsafe fetch a provider only when they have a class to run. Each module gets one without tests.
prefetch_mvn() {
  [ "$1" != mvn ] || provide_maven
  local probe pom status=0
  probe=$(mktemp -d)
  echo 'package millwright; public class Probe {}' >"$probe/Probe.java"
  javac -d "$probe" "$probe/Probe.java"
  git ls-files -coz --exclude-standard ':(glob)**/pom.xml' | while IFS= read -rd '' pom; do
    mkdir -p "\${pom%pom.xml}target/test-classes"
    cp -r "$probe/millwright" "\${pom%pom.xml}target/test-classes"
  done
  "$@" --batch-mode --no-transfer-progress -Dtest=millwright.Probe -Dit.test=millwright.Probe -Dmaven.clean.skip \\
    -D{surefire,failsafe,it}.failIfNoSpecifiedTests=false -DfailIfNoTests=false -Dmaven.test.failure.ignore=true \\
    -Dmaven.compiler.failOnError=false -Djacoco.haltOnFailure=false || status=$?
  # What the build installed is marked as coming from no repository.
  { grep -rlZ --include=_remote.repositories '>=$' "$HOME/.m2" || true; } | xargs -0r dirname -z | xargs -0r rm -rf
  return $status
}`;

const GRADLE = `
# Each task's inputs are resolved, even where it has no sources yet. No test runs.
prefetch_gradle() {
  local script status=0
  script=$(mktemp --suffix=.gradle)
  cat >"$script" <<'END'
allprojects {
  tasks.withType(JavaCompile).configureEach { task ->
    task.options.failOnError = false
    task.onlyIf { task.inputs.files.files != null }
  }
  tasks.withType(Test).configureEach { task -> task.onlyIf { task.inputs.files.files == null } }
}
END
  "$@" --no-daemon --no-build-cache -Dorg.gradle.configuration-cache=false --init-script "$script" || status=$?
  rm -rf "$HOME"/.gradle/{daemon,.tmp,caches/build-cache-*}
  return $status
}`;

export const setup: SetupRules = {
  installCommands: [/^prefetch (\.\/)?(mvn|gradle)w?( .*)?$/],
  unfreeze: [],
  shellFunctions: JAVA_SETTINGS + MAVEN + GRADLE,
  provideTools: async (project) => [
    ...(project.calls("mvnw?|gradlew?") ? ["provide_java_settings"] : []),
    ...providePrefetch(project, "mvnw?|gradlew?", "provide_maven prefetch_mvn prefetch_gradle"),
  ],
  scripts: [],
  packaging: [],
  installHooks: null,
  virtualEnvironment: null,
  warmUp: null,
};
