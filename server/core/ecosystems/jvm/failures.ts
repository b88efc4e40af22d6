import {
  type Diagnosis,
  type FailureRules,
  missingPackage,
  OUT_OF_MEMORY,
  staleLockfile,
  unknownVersion,
  wrongToolchain,
} from "../failure-rules";

/** A class file's version is this much above that of the Java which wrote it. */
const CLASS_VERSION_OFFSET = 44;

/** Java 8 is also called 1.8. */
function wrongJava(version: string): Diagnosis {
  return wrongToolchain("Java", "openjdk", version.replace(/^1\./, "").replace(/\..*/, ""));
}

export const failures: FailureRules = {
  signs: [
    {
      pattern:
        /release version (\d+) not supported|invalid (?:target|source) release: ([\d.]+)|matching.{0,30}languageVersion=(\d+)|requires (?:at least )?(?:JVM|Java)(?: runtime version)? (\d+)|Detected JDK.{0,100}not in the allowed range \[([\d.]+)/,
      read: wrongJava,
    },
    {
      pattern: /more recent version of the Java Runtime \(class file version (\d+)/,
      read: (version) => wrongJava(String(Number(version) - CLASS_VERSION_OFFSET)),
    },
    {
      pattern: /(?:Source|Target) option [\d.]+ is no longer supported/,
      read: () => wrongJava("8"),
    },
    {
      pattern: /Unsupported class file major version \d+/,
      read: () => ({
        explanation: "A build tool or plugin is too old for this Java. Name an older `openjdk` under `packages`.",
      }),
    },
    {
      pattern:
        /JAVA_HOME (?:environment variable )?is not (?:set|defined correctly)|No compiler is provided in this environment/,
      read: () => missingPackage("a JDK", "openjdk"),
    },
    {
      pattern: /Detected Maven Version.{0,100}not in the allowed range \[?([\d.]*\d)/i,
      read: (version) => wrongToolchain("Maven", "maven", version),
    },
    {
      pattern: /which is not part of the dependency lock state/,
      read: () => staleLockfile("gradle.lockfile", "./gradlew dependencies --write-locks"),
    },
    {
      pattern:
        /in offline mode and the artifact (\S+) has not been downloaded|No cached version of (\S+) available for offline mode/,
      read: (name) => ({ explanation: `It needs ${name}, and only set-up has a network. Have \`setup\` download it.` }),
    },
    { pattern: /java\.lang\.OutOfMemoryError/, read: () => OUT_OF_MEMORY },
    { pattern: /Could not find (?:artifact )?([\w.-]+:[\w.-]+:[\w.:-]*\w)/, read: unknownVersion },
  ],
  errorLine: /^\[ERROR\] \S+\.(?:java|kt|scala):|^e: \S+\.kts?:|\.java:\d+: error: |^\[ERROR\] Failed to execute goal /,
  filler:
    /^\[INFO\]|^\[ERROR\]\s*(?:$|COMPILATION ERROR|-> \[Help|\[Help|To see the full|Re-run Maven|For more information|After correcting)|^FAILURE: Build|^BUILD FAILED|^\* (?:Try|What went wrong|Get more help)|^> (?:Run with|Get more help|Task :)|^Picked up /,
};
