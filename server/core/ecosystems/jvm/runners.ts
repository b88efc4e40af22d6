import { descendants, type Element, readXml } from "@/server/core/gates/reports/read-xml";
import { joinName, type Report, type ReportedTest } from "@/server/core/gates/reports/report";
import { baseName } from "../paths";
import { flags, type Runner, withoutFlags } from "../runner";
import type { ToolRules } from "../tool-rules";

/** What `toString` gives for an object that has none of its own. It differs between runs. */
export const IDENTITY_HASH = /(?<=[\w$;]@)[0-9a-f]{6,8}\b/;
const INTEGRATION_TEST = /^IT[A-Z]|IT(Case)?$/;
const FORK_FAILED =
  /The forked VM terminated without|There was (an error in the forked process|a timeout.{0,20} in the fork)/;
const GRADLE_SCRIPT = "/tmp/millwright-tests.gradle";

/** `--tests` fails in each module that has no match, so the filter is set here. */
const GRADLE_SCRIPT_TEXT = `def only = gradle.startParameter.projectProperties["millwright.tests"]
gradle.taskGraph.whenReady { graph ->
  graph.allTasks.findAll { it instanceof Test }.each { task ->
    task.ignoreFailures = true
    task.failFast = false
    task.reports.junitXml.required.set(true)
    only?.split(",")?.each { task.filter.includeTestsMatching(it) }
    if (only) task.filter.failOnNoMatchingTests = false
  }
}
`;

/** Maven and Gradle name a test alike: `Outer > Inner > method`. */
function readJvmReport(text: string): Report {
  const top = readXml(text);
  if (typeof top === "string") return { tests: [], problem: `is not valid XML (${top})` };
  return { tests: descendants(top, "testcase").map(readCase), problem: null };
}

function readCase({ attributes: { classname = "", name = "" }, children }: Element): ReportedTest {
  const classes = classname.replace(/^([a-z_]\w*\.)+/, "").split(/\b\$\b/);
  const title = name
    .replace(/\(\)$/, "")
    .replace(/\$\$Lambda[$/][\w$/]+/g, "$$Lambda")
    .replace(new RegExp(IDENTITY_HASH, "g"), "<hash>");
  const failure = children.find(({ tag }) => tag === "failure" || tag === "error");
  return {
    name: joinName([...classes, title].filter(Boolean)),
    status: failure ? "failed" : children.some(({ tag }) => tag === "skipped") ? "skipped" : "passed",
    ...(failure && { detail: failure.text || failure.attributes.message }),
  };
}

function classOf(file: string): string {
  return baseName(file).replace(/\.\w+$/, "");
}

const buildTool = {
  files: /\.(java|kt|groovy|scala)$/,
  takesPaths: false,
  takesTasks: true,
  sharesProcess: true,
  format: readJvmReport,
};

const maven: Runner = {
  ...buildTool,
  name: "mvn",
  startedBy: ([program = "", ...args]) =>
    Number(
      /^mvnw?$/.test(program) &&
        args.some((arg) => /^((surefire:|integration-)?test|package|verify|install)$/.test(arg)) &&
        !args.some((arg) => /^-D(skipTests|maven\.test\.skip(\.exec)?)(=true)?$/.test(arg)),
    ),
  switches: /^(-[BCUVXeoq]|-D.+|-(ntp|am|amd|fae|ff|fn)|--(batch-mode|offline|quiet|errors|also-make|fail-.*|no-.*))$/,
  reportPaths: "**/target/*-reports/TEST-*.xml",
  // Maven then exits with 0 after red tests, so this is given only where its reports are read.
  report: (args) => [
    ...flags("-Dmaven.test.failure.ignore=true"),
    ...withoutFlags(args, /^-Dmaven\.test\.failure\.ignore$/),
  ],
  select(files) {
    const classes = files.map(classOf);
    const listOf = (areIntegration: boolean): string =>
      classes
        .filter((name) => INTEGRATION_TEST.test(name) === areIntegration)
        .flatMap((name) => [name, `${name}$*`])
        .join() || "NoSuchTest";
    return [
      `-Dtest=${listOf(false)}`,
      `-Dit.test=${listOf(true)}`,
      ...["surefire", "failsafe", "it"].map((plugin) => `-D${plugin}.failIfNoSpecifiedTests=false`),
      "-DfailIfNoTests=false",
      "-Djacoco.haltOnFailure=false",
    ];
  },
  runAll: () => ({ add: ["--fail-at-end"], drop: ["-ff"] }),
  hiddenFailure: new RegExp(`^\\[ERROR\\] There (are|were) test failures|${FORK_FAILED.source}`, "m"),
};

const gradle: Runner = {
  ...buildTool,
  name: "gradle",
  startedBy: ([program = "", ...args]) =>
    Number(
      /^gradlew?$/.test(program) &&
        args.some((arg) => /(^|:)(test|check|build|allTests|(?!assemble|compile)\w+Test)$/.test(arg)) &&
        !/ (-x|--exclude-task) (test|check) /.test(` ${args.join(" ")} `),
    ),
  switches: /^(-[iqsS]|-[DP].+|--(offline|continue|info|quiet|stacktrace|parallel|daemon|build-cache|no-.*))$/,
  reportPaths: "**/build/test-results/*/TEST-*.xml",
  report: (args) => [...flags(`--init-script=${GRADLE_SCRIPT}`), ...args],
  reporterFiles: { [GRADLE_SCRIPT]: GRADLE_SCRIPT_TEXT },
  select: (files) => [`-Pmillwright.tests=${files.map((file) => `${classOf(file)}*`).join()}`],
  runAll: () => ({ add: ["--continue"] }),
  hiddenFailure: /^\d+ tests? completed, \d+ failed.*/m,
};

function failedBesidesTests(output: string): boolean {
  const count = (pattern: RegExp): number => output.match(pattern)?.length ?? 0;
  return count(/^\* What went wrong:/gm) > count(/^> There were failing tests/gm);
}

export const tools: ToolRules = {
  runners: [maven, gradle],
  checkingModes: [],
  keepGoingFlags: [
    [/^mvnw?$/, "--fail-at-end"],
    [/^gradlew?$/, "--continue"],
  ],
  secondCauses: [
    [
      /^\[ERROR\] Failed to execute goal (?!.*There are test failures)/m,
      "A step of the build failed besides its tests",
    ],
    [/^\[INFO\] .* \.+ SKIPPED$/m, "Maven skipped a module after a failure"],
    [FORK_FAILED, "The JVM that runs the tests ended early, so later tests never ran"],
    [{ test: failedBesidesTests }, "A task of the build failed besides its tests"],
  ],
  settingsFiles: [],
  sharedSettings: {},
  runnerHooks: [
    [/(^|\/)(\.mvn\/(maven\.config|extensions\.xml)|junit-platform\.properties)$/],
    [/(^|\/)META-INF\/services\/org\.(junit|testng)\./],
    [/(^|\/)pom\.xml$/, /<(skipTests|skipITs|maven\.test\.\w+|testFailureIgnore|excludedGroups|reportsDirectory)\b/],
    [/\.gradle(\.kts)?$/, /\b(ignoreFailures|(ex|in)clude(TestsMatching|Tags|Engines))\b/],
  ],
};
