import type { Ecosystem } from "../ecosystem";
import { SANDBOX_HOME } from "../paths";
import { urlsIn } from "../read-config";
import { elementsOf, mavenIndex } from "./look-up";
import { pomXml } from "./manifest";
import { jvmPins } from "./toolchain";

const SHELL_FUNCTIONS = `
# Java has its own ways to name a proxy and a certificate.
provide_java_settings() {
  keytool -importcert -noprompt -file "$SSL_CERT_FILE" -keystore "$SSL_CERT_FILE.p12" -storepass gateway 2>/dev/null
  local port=\${HTTPS_PROXY##*:} scheme
  JAVA_TOOL_OPTIONS="-Djavax.net.ssl.trustStore=$SSL_CERT_FILE.p12 -Djavax.net.ssl.trustStorePassword=gateway"
  for scheme in http https; do JAVA_TOOL_OPTIONS+=" -D$scheme.proxyHost=127.0.0.1 -D$scheme.proxyPort=$port"; done
  export JAVA_TOOL_OPTIONS
  mkdir -p "$HOME/.m2"
  echo "<settings><proxies><proxy><protocol>https</protocol><host>127.0.0.1</host><port>$port</port></proxy></proxies></settings>" \\
    >"$HOME/.m2/settings.xml"
}`;

/** Maven and Gradle can run in a set-up that a person wrote. Nothing is proposed for them. */
export const jvm: Ecosystem = {
  name: "jvm",
  packages: {
    manifests: [],
    dependenciesIn: () => [],
    formats: [pomXml],
    index: mavenIndex,
    manager: null,
    lockfiles: {},
  },
  proposal: null,
  setup: {
    installCommands: [],
    unfreeze: [],
    shellFunctions: SHELL_FUNCTIONS,
    provideTools: async ({ calls }) => (calls("mvnw?|gradlew?") ? ["provide_java_settings"] : []),
    scripts: [],
    packaging: ["pom.xml", /\.gradle\b/],
    installHooks: null,
    virtualEnvironment: null,
    warmUp: null,
  },
  env: {
    always: {},
    installing: {},
    relocking: {},
    offline: {},
    container: { MAVEN_OPTS: `-Duser.home=${SANDBOX_HOME}` },
  },
  registries: {
    hosts: ["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"],
    gatewayEnv: () => ({}),
    configure({ read }) {
      const mirrors = elementsOf(read("~/.m2/settings.xml"), "mirror");
      const central = mirrors.find((mirror) => /\*|(?<!!)central/.test(elementsOf(mirror, "mirrorOf").join()));
      return { env: { MAVEN_MIRROR: urlsIn(elementsOf(central ?? "", "url")[0])[0] ?? "" }, files: {} };
    },
    whyWithhold: null,
  },
  toolchain: {
    programs: ["java", "mvn"].map((name) => ({ name, locate: null })),
    singleFiles: [],
    packages: { java: "openjdk", mvn: "maven", gradle: "gradle" },
    shim: null,
    etc: [/^java/, "maven/m2.conf", "maven/logging"],
    binFolders: [],
    pins: jvmPins,
  },
  output: {
    litter: [".gradle/"],
    buildFolders: [{ name: "target", beside: "pom.xml" }],
    installFolders: [],
    generated: [],
    noise: [/(?<=[\w$]@)[0-9a-f]{7,8}\b/],
  },
  source: null,
  tools: {
    runners: [],
    checkingModes: [],
    keepGoingFlags: [
      [/^mvnw?$/, "-Dmaven.test.failure.ignore=true"],
      [/^gradlew?$/, "--continue"],
    ],
    secondCauses: [[/^FAILURE: Build completed with \d+ failures/m, "More than one task of the build failed"]],
    settingsFiles: [],
    sharedSettings: {},
    runnerHooks: [],
  },
  patterns: { testFile: null, buildWrapper: /^(mvnw|gradlew)$/ },
};
