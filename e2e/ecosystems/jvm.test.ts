import { expect, test, vi } from "vitest";
import { gateProject } from "../support/gate-project";

vi.setConfig({ testTimeout: 900_000 });

const SUM = "core/src/main/java/shop/core/Sum.java";
const SUM_TEST = "core/src/test/java/shop/core/SumTest.java";
const sum = (body) =>
  `package shop.core;\npublic class Sum {\n  public static int of(int a, int b) { return ${body}; }\n}\n`;
const testClass = (name, module, body) =>
  `package shop.${module};\nimport org.junit.jupiter.api.*;\nimport shop.core.Sum;\nimport static org.junit.jupiter.api.Assertions.*;\nclass ${name} {\n${body}\n}\n`;
const adds = "@Test void adds() { assertEquals(3, Sum.of(1, 2)); }";
const saturates = "@Test void saturates() { assertEquals(Integer.MAX_VALUE, Sum.of(Integer.MAX_VALUE, 1)); }";
// The second module has no tests yet.
const sources = {
  [SUM]: sum("a + b"),
  [SUM_TEST]: testClass("SumTest", "core", `${adds}\n@Test void isRed() { fail(); }`),
  "app/src/main/java/shop/app/App.java": "package shop.app;\nclass App { int total = shop.core.Sum.of(1, 1); }\n",
};

const dependency = (group, artifact, version, scope = "compile") =>
  `<dependencies><dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version><scope>${scope}</scope></dependency></dependencies>`;
const coordinates = "<groupId>shop</groupId><artifactId>shop</artifactId><version>1-SNAPSHOT</version>";
const pom = (body) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>\n`;
const maven = {
  "pom.xml": pom(`${coordinates}<packaging>pom</packaging>
    <modules><module>core</module><module>app</module></modules>
    <properties><maven.compiler.release>11</maven.compiler.release></properties>
    ${dependency("org.junit.jupiter", "junit-jupiter", "5.10.2", "test")}`),
  "core/pom.xml": pom(`<parent>${coordinates}</parent><artifactId>core</artifactId>`),
  "app/pom.xml": pom(
    `<parent>${coordinates}</parent><artifactId>app</artifactId>${dependency("shop", "core", "1-SNAPSHOT")}`,
  ),
};
const OLDER_SUREFIRE =
  "<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.2</version></plugin></plugins></build>";
const gradle = {
  "gradle/wrapper/gradle-wrapper.properties":
    "distributionUrl=https\\://services.gradle.org/distributions/gradle-8.10-bin.zip\n",
  "settings.gradle": "include 'core', 'app'\n",
  "build.gradle": `subprojects {
    apply plugin: 'java-library'
    repositories { mavenCentral() }
    dependencies { testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2' }
    test { useJUnitPlatform() }
  }\n`,
  "app/build.gradle": "dependencies { implementation project(':core') }\n",
};

test.runIf(process.env.ALL_ECOSYSTEMS).each([
  ["Maven", maven],
  ["Gradle", gradle],
])("%s names its tests, proves changes, and keeps only downloads from set-up", async (_, build) => {
  const project = await gateProject({ ...build, ...sources });
  expect([project.onBase.problems, project.expected, project.onBase.alreadyRed]).toEqual([
    [],
    { test: ["SumTest > adds"] },
    { test: ["SumTest > isRed"] },
  ]);

  const fix = {
    [SUM]: sum("(int) Math.min((long) a + b, Integer.MAX_VALUE)"),
    "app/src/test/java/shop/app/AppTest.java": testClass("AppTest", "app", `@Nested class Large { ${saturates} }`),
  };
  const { proof, objections } = await project.attempt(fix);
  expect([objections, proof.red]).toMatchObject([[], { status: "proven", tests: ["AppTest > Large > saturates"] }]);
  expect(project.recorded.find(({ purpose }) => purpose === "red-proof").tests).toHaveLength(1);

  const workspace = await project.host.open(await project.commit(fix), project.settings);
  const built = await workspace.exec({ command: "find ~ . -name Sum.class -o -name 'core*.jar' -path '*shop*'" });
  await workspace.close();
  expect([workspace.warnings, built.output]).toEqual([[], ""]);

  const feature = await project.attempt({
    [SUM]: sum("a + b; }\n  public static int twice(int a) { return a * 2"),
    "app/src/test/java/shop/app/AppTest.java": testClass(
      "AppTest",
      "app",
      "@Test void doubles() { assertEquals(4, Sum.twice(2)); }",
    ),
    [SUM_TEST]: sources[SUM_TEST].replace("assertEquals(3, Sum.of(1, 2));", ""),
  });
  expect([feature.objections, feature.proof.red]).toMatchObject([
    ["hollowed-test"],
    { status: "weak", tests: ["AppTest > doubles"] },
  ]);

  // The test that is already red must not excuse a module that does not compile.
  const broken = await project.tree({ "app/src/main/java/shop/app/App.java": "class {" });
  expect(broken).toMatchObject([{ status: "failed" }]);

  // With no red test left, only the build's output shows that a new test ended the JVM.
  const crashed = await project.tree({
    [SUM_TEST]: sources[SUM_TEST].replace("fail();", ""),
    "app/src/test/java/shop/app/AppTest.java": testClass("AppTest", "app", "@Test void ends() { System.exit(1); }"),
    ...(build === maven && { "pom.xml": maven["pom.xml"].replace("<modules>", `${OLDER_SUREFIRE}<modules>`) }),
  });
  expect(crashed).toMatchObject([{ status: "failed" }]);
});
