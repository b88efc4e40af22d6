import { expect, test } from "vitest";
import { accountForSteps } from "@/server/core/gates/commands/account-for-steps";
import { findRunners } from "@/server/core/gates/commands/find-runners";
import { prepareCommand } from "@/server/core/gates/commands/prepare-command";
import { titleOf } from "@/server/core/gates/proofs/test-edits";
import { isManifest } from "../manifests";
import { holdsTests, isTestPath } from "../sources";
import { dependenciesIn } from "./dependencies";
import { proposeJvm } from "./propose";
import { tools } from "./runners";

const propose = (files, ciCommands = []) =>
  proposeJvm({ paths: Object.keys(files), read: (path) => files[path], ciCommands });
const prepare = (gate, only) =>
  prepareCommand({ command: findRunners({ name: "build", ...gate }, null), only, scratch: "/tmp/r" });
const FAILSAFE = "<artifactId>maven-failsafe-plugin</artifactId>";

test.each([
  ["mvn test", { "pom.xml": `<!-- ${FAILSAFE} -->` }, ["mvn verify"]],
  ["mvn verify", { "pom.xml": FAILSAFE }, []],
  ["mvn verify", { "pom.xml": "<defaultGoal>clean verify</defaultGoal>", "src/test/java/ShopIT.java": "" }, ["mvn -B"]],
  ["mvn test", { "pom.xml": FAILSAFE }, ["./mvnw -B test"]],
  ["mvn package", { "pom.xml": "<module>core</module>" }, []],
  ["mvn test", { "pom.xml": "", "build.gradle": "" }, []],
  ["gradle test integrationTest", { "pom.xml": "", "build.gradle": "" }, ["./gradlew integrationTest publish"]],
  ["gradle jvmTest", { "build.gradle.kts": 'plugins { kotlin("multiplatform") }' }, []],
])("sets up with %s for %j, where CI runs %j", (command, files, ci) => {
  expect(propose(files, ci).setup.replace(/ -D.*/, "")).toBe(`prefetch ${command}`);
});

test("gives a tag only to a build that asks git for one", () => {
  expect(propose({ "build.gradle": "commandLine 'git', 'describe'" }).prepare).toContain(" tag ");
  expect(propose({ "build.gradle": "" }).prepare).toBeUndefined();
});

test.each(["mvn checkstyle:check", "mvn package -DskipTests", "./gradlew build -x test", "gradle assembleAndroidTest"])(
  "expects no report of %s",
  (run) => expect(findRunners({ name: "build", run }, null).invocations).toEqual([]),
);

test("has Maven ignore red tests only where its reports are read", () => {
  expect(prepare({ run: "./mvnw test" }).run).toBe("./mvnw -Dmaven.test.failure.ignore=true test");
  expect(prepare({ run: "mvn test", report: "out/*.xml" })).toMatchObject({
    run: "mvn -Dmaven.test.failure.ignore=true test",
    sources: [{ path: "out/*.xml" }],
  });
  expect(prepare({ run: "(cd api; mvn test)" }).run).not.toContain("ignore");
});

test("keeps the goals when it selects classes, and gives integration tests to Failsafe", () => {
  const only = ["src/test/java/a/CartTest.java", "src/test/java/a/ShopIT.java"];
  expect(prepare({ run: "mvn -pl core verify" }, only).run).toContain(
    "-pl core verify '-Dtest=CartTest,CartTest$*' '-Dit.test=ShopIT,ShopIT$*'",
  );
  expect(prepare({ run: "gradle check" }, only).run).toContain("check '-Pmillwright.tests=CartTest*,ShopIT*'");
});

test.each([
  ["a.CartTest", "adds()", "CartTest > adds", "adds"],
  ["a.CartTest$Empty", "adds(int, String)[2]", "CartTest > Empty > adds(int, String)[2]", "adds"],
  ["a.CartTest", "adds[0: a.Item@1b6d3586]", "CartTest > adds[0: a.Item@<hash>]", "adds"],
])("names %s %s", (classname, method, name, title) => {
  const xml = `<testsuite><testcase classname="${classname}" name="${method}"/></testsuite>`;
  expect(tools.runners[0].format(xml, "/").tests).toEqual([{ name, status: "passed" }]);
  expect(titleOf(name)).toBe(title);
});

test("reads failures, errors and skips, and counts a test that passed when run again", () => {
  const cases = ["failure", "error", "skipped", "flakyFailure"].map((tag) => `<testcase name="a"><${tag}/></testcase>`);
  const { tests } = tools.runners[0].format(`<testsuite>${cases.join("")}</testsuite>`, "/");
  expect(tests.map(({ status }) => status)).toEqual(["failed", "failed", "skipped", "passed"]);
});

test.each([
  [false, "[ERROR] Failed to execute goal surefire:test on project a: There are test failures."],
  [true, "[ERROR] Failed to execute goal compiler:compile on project b: Compilation failure"],
  [true, "[INFO] app ........ SKIPPED"],
  [false, "* What went wrong:\nExecution failed for task ':test'.\n> There were failing tests."],
  [true, "* What went wrong:\nExecution failed for task ':b:compileJava'."],
])("finds more wrong than a red test (%s) in %s", (isMore, output) => {
  const results = [{ step: { words: ["mvn"] }, exitCode: 1, failures: 1 }];
  const { unexplained } = accountForSteps({ exitCode: 0, results, failures: 1, unwatched: [], output, scratch: "/r" });
  expect(unexplained !== undefined).toBe(isMore);
});

test.each([
  [true, 0, "[ERROR] ExecutionException The forked VM terminated without properly saying goodbye."],
  [true, 0, "[ERROR] There was a timeout or other error in the fork"],
  [true, 0, "[ERROR] There are test failures."],
  [true, 1, "3 tests completed, 1 failed"],
  [false, 0, "[INFO] Tests run: 1, Failures: 0\n[ERROR] a line that a test logs"],
])("sees a failure that no report names (%s), though runner %i ended well: %s", (isHidden, at, output) => {
  const results = [{ step: { words: ["build"], runner: tools.runners[at] }, exitCode: 0, failures: 0 }];
  const { unexplained } = accountForSteps({ exitCode: 0, results, failures: 0, unwatched: [], output, scratch: "/r" });
  expect(unexplained !== undefined).toBe(isHidden);
});

test("tells tests, helpers, source and manifests apart", () => {
  const kindOf = (path) =>
    isManifest(path) ? "manifest" : holdsTests(path, "") ? "test" : isTestPath(path) ? "helper" : "source";
  const kinds = {
    "a/src/jvmTest/kotlin/CartSpec.kt": "test",
    "src/testFixtures/java/Carts.java": "helper",
    "src/main/java/LoadTest.java": "source",
    ".mvn/maven.config": "manifest",
    "gradle/libs.versions.toml": "manifest",
    "buildSrc/src/main/kotlin/Versions.kt": "manifest",
  };
  expect(Object.keys(kinds).map(kindOf)).toEqual(Object.values(kinds));
});

test.each([
  ["pom.xml", "<dependency><groupId>a.b</groupId><artifactId>c</artifactId><version>1</version></dependency>"],
  ["build.gradle.kts", 'dependencies {\r\n  api("a.b:c:1")\r\n  api(project(":core"))\r\n}'],
  ["libs.versions.toml", '[versions]\nc = "1"\n[libraries]\nc = { module = "a.b:c", version.ref = "c" }'],
])("reads the dependencies of %s", (name, text) => {
  expect(dependenciesIn(name, text)).toEqual([["a.b:c", "a.b:c@1"]]);
});
