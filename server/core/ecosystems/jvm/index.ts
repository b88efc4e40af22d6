import type { Ecosystem } from "../ecosystem";
import { SANDBOX_HOME } from "../paths";
import { urlsIn } from "../read-config";
import { dependenciesIn } from "./dependencies";
import { failures } from "./failures";
import { elementsOf, mavenIndex } from "./look-up";
import { pomXml } from "./manifest";
import { GRADLE_ROOTS, proposeJvm } from "./propose";
import { IDENTITY_HASH, tools } from "./runners";
import { setup } from "./setup";
import { patterns, source } from "./source";
import { jvmPins } from "./toolchain";

/** Java and Kotlin, built with Maven or Gradle. */
export const jvm: Ecosystem = {
  name: "jvm",
  packages: {
    manifests: [
      "pom.xml",
      "gradle.properties",
      /\.gradle(\.kts)?$|\.versions\.toml$|(^|\/)(maven|gradle)-wrapper\.properties$/,
      /(^|\/)\.mvn\/[^/]+\.(xml|config)$|(^|\/)(buildSrc|build-logic)\/(.*\/)?src\/main\//,
    ],
    dependenciesIn,
    formats: [pomXml],
    index: mavenIndex,
    manager: null,
    lockfiles: {},
  },
  proposal: {
    markers: ["pom.xml", ...GRADLE_ROOTS],
    reads: [],
    workspaceSigns: { "pom.xml": /<module>/, "settings.gradle": /include/, "settings.gradle.kts": /include/ },
    propose: proposeJvm,
  },
  setup,
  env: {
    always: {},
    installing: {},
    relocking: {},
    offline: {},
    container: { MAVEN_OPTS: `-Duser.home=${SANDBOX_HOME}`, GRADLE_USER_HOME: `${SANDBOX_HOME}/.gradle` },
  },
  registries: {
    hosts: [
      ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"],
      // Google's repository redirects from the first to the second.
      ...["maven.google.com", "dl.google.com"],
    ],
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
    litter: [".gradle/", ".kotlin/", "**/build/classes/", "**/build/test-results/", "hs_err_pid*.log"],
    buildFolders: [{ name: "target", beside: "pom.xml" }],
    installFolders: [],
    generated: [],
    noise: [IDENTITY_HASH],
  },
  source,
  tools,
  failures,
  patterns,
};
