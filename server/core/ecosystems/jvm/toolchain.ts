import { atLeast, leadingVersion, type PinRules, type VersionRequest, versionRequest } from "../pin-rules";

const BUILD_SCRIPTS = ["build.gradle", "build.gradle.kts"];
const GRADLE_WRAPPER = "gradle/wrapper/gradle-wrapper.properties";
const MAVEN_WRAPPER = ".mvn/wrapper/maven-wrapper.properties";
const GRADLE_DAEMON = "gradle/gradle-daemon-jvm.properties";
const JAVA_LEVEL = /<((?:maven\.compiler\.)?(?:release|source|target)|java\.version)>([^<]{1,80})</g;

/** The versions of Java that Gradle runs on, from each of its versions on. The newest comes first. */
const JAVA_FOR_GRADLE: [from: string, java: string][] = [
  ["9.1", ">=17"],
  ["9.0", "17 - 24"],
  ["8.5", "8 - 21"],
  ["7.3", "8 - 17"],
  ["5.0", "8 - 11"],
];

/** Java 8 is also written 1.8, and a version manager puts the vendor before or after the number. */
function javaVersion(word: string): string | undefined {
  return /^(?:[a-z]+[a-z\d]*-)*(?:1\.(?=\d))?(\d{1,2})(?!\d)/.exec(word)?.[1];
}

function wrapped(text: string | undefined): string | undefined {
  return text?.match(/^distributionUrl.{0,300}?(?:gradle|apache-maven)-(\d+(\.\d+){1,2})/m)?.[1];
}

/** The text of one of a POM's elements, where a property may stand for it. */
function resolved(pom: string, value: string | undefined): string {
  const property = value?.match(/^\s*\[?\$\{([\w.-]+)\}/)?.[1];
  return (property ? pom.split(`<${property}>`)[1]?.split("<")[0] : value)?.trim() ?? "";
}

/** A profile applies only sometimes, often only on the Java that it names. */
function mainPart(pom = ""): string {
  const [before = "", inside = ""] = pom.split("<profiles>");
  return before + (inside.split("</profiles>")[1] ?? "");
}

function enforced(pom: string, rule: string): string {
  const version = pom.split(`<${rule}>`)[1]?.match(/<version>([^<]{1,80})</)?.[1];
  return resolved(pom, version).replace(/^\[/, "");
}

function javaRequests(read: (path: string) => string | undefined): VersionRequest[] {
  const pom = mainPart(read("pom.xml"));
  const levels = [
    ...Array.from(pom.matchAll(JAVA_LEVEL), ([, , value]) => resolved(pom, value)),
    enforced(pom, "requireJavaVersion"),
  ];
  const gradle = wrapped(read(GRADLE_WRAPPER));
  const forGradle = JAVA_FOR_GRADLE.find(([from]) => (gradle ?? "").localeCompare(from, "en", { numeric: true }) >= 0);
  return [
    ...versionRequest("limit", forGradle?.[1], GRADLE_WRAPPER),
    ...versionRequest("pin", read(GRADLE_DAEMON)?.match(/^toolchainVersion ?= ?(\d+)/m)?.[1], GRADLE_DAEMON),
    ...BUILD_SCRIPTS.flatMap((file) => {
      const script = read(file) ?? "";
      const toolchain = script.match(/(?:JavaLanguageVersion\.of|jvmToolchain)\( ?["']?(\d+)/)?.[1];
      const level = script.match(/sourceCompatibility ?=? ?(?:JavaVersion\.VERSION_|["'])?(?:1[._])?(\d+)/)?.[1];
      return [...versionRequest("pin", toolchain, file), ...atLeast(level, file)];
    }),
    ...levels.flatMap((level) => atLeast(javaVersion(level), "pom.xml")),
  ];
}

const NO_VERSION_FILE = { files: [], mustMatch: false, versionIn: leadingVersion, systemNames: null };

export const jvmPins: PinRules[] = [
  {
    title: "Java",
    program: "java",
    names: ["java", "openjdk", "eclipse-temurin"],
    calledAs: /^(javac?|mvnw?|gradlew?)$/,
    markers: ["pom.xml", ...BUILD_SCRIPTS],
    variable: "JAVA_VERSION",
    files: [".java-version"],
    mustMatch: false,
    versionIn: javaVersion,
    reads: ["pom.xml", ...BUILD_SCRIPTS, GRADLE_WRAPPER, GRADLE_DAEMON],
    requestsIn: javaRequests,
    significantParts: 1,
    newerServes: false,
    usualLine: "21",
    versionArgs: ["-version"],
    folders: ["/usr/lib/jvm", ".sdkman/candidates/java", ".asdf/installs/java", ".local/share/mise/installs/java"],
    systemNames: null,
    installer: "mise install java@",
    conda: {
      name: "openjdk",
      // Java 8 lies in the prefix itself.
      env: (prefix, packages) => ({
        JAVA_HOME: packages.some((spec) => /^openjdk ?==?8\b/.test(spec)) ? prefix : `${prefix}/lib/jvm`,
      }),
    },
  },
  {
    ...NO_VERSION_FILE,
    title: "Maven",
    program: "mvn",
    names: ["maven"],
    calledAs: /^mvn$/,
    markers: ["pom.xml"],
    variable: "MAVEN_VERSION",
    reads: ["pom.xml", MAVEN_WRAPPER],
    requestsIn: (read) => [
      ...atLeast(leadingVersion(enforced(mainPart(read("pom.xml")), "requireMavenVersion")), "pom.xml"),
      ...versionRequest("tested", wrapped(read(MAVEN_WRAPPER)), MAVEN_WRAPPER),
    ],
    significantParts: 2,
    newerServes: true,
    usualLine: "3.9",
    versionArgs: ["--version"],
    folders: [".sdkman/candidates/maven"],
    installer: "sdk install maven",
    conda: { name: "maven", runsOnAnother: true },
  },
  {
    ...NO_VERSION_FILE,
    title: "Gradle",
    program: "gradle",
    names: ["gradle"],
    calledAs: /^gradle$/,
    markers: [],
    variable: "GRADLE_VERSION",
    reads: [GRADLE_WRAPPER],
    requestsIn(read) {
      const version = wrapped(read(GRADLE_WRAPPER));
      return versionRequest("pin", version && [...version.split("."), 0].slice(0, 3).join("."), GRADLE_WRAPPER);
    },
    significantParts: 1,
    newerServes: false,
    versionArgs: ["--version"],
    folders: [".sdkman/candidates/gradle"],
    installer: "sdk install gradle",
    conda: { name: "gradle", runsOnAnother: true },
  },
];
