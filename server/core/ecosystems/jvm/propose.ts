import { ciCalls } from "../ci-flags";
import type { ProjectFolder, ProposedSetup } from "../ecosystem";
import { baseName } from "../paths";
import { PLACEHOLDER_TAG } from "../prefetch";
import { elementsOf } from "./look-up";

export const GRADLE_ROOTS = ["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"];

export function proposeJvm(folder: ProjectFolder): ProposedSetup | null {
  const { paths, ciCommands } = folder;
  const hasGradle = GRADLE_ROOTS.some((name) => paths.includes(name));
  const ciPrefersGradle = callsOf(ciCommands, "gradle").length > 0 && callsOf(ciCommands, "mvn").length === 0;
  if (paths.includes("pom.xml") && !(hasGradle && ciPrefersGradle)) return proposeMaven(folder);
  return hasGradle ? proposeGradle(folder) : null;
}

function callsOf(ciCommands: string[], tool: string): string[][] {
  return [tool, `./${tool}w`].flatMap((program) => ciCalls(ciCommands, program));
}

function proposeMaven(folder: ProjectFolder): ProposedSetup {
  const phase = lastTestPhase(folder);
  // Signing needs a secret, and Javadoc the network.
  const args = phase === "test" ? phase : `${phase} -Dgpg.skip -Dmaven.javadoc.skip`;
  return { setup: `prefetch mvn ${args}`, gates: [{ name: "test", run: `mvn --batch-mode --offline ${args}` }] };
}

/** The earliest phase by which every test has run. A module's tests may need the jar of another. */
function lastTestPhase({ paths, read, ciCommands }: ProjectFolder): string {
  const root = read("pom.xml") ?? "";
  const defaultGoals = elementsOf(root, "defaultGoal").flatMap((goals) => goals.split(/\s+/));
  const goals = callsOf(ciCommands, "mvn").flatMap((args) => [...args, ...defaultGoals]);
  const ciReaches = (phases: RegExp): boolean => goals.length === 0 || goals.some((goal) => phases.test(goal));
  const poms = paths.filter((path) => baseName(path) === "pom.xml").map((path) => read(path) ?? "");
  const hasIntegrationTests =
    poms.some((pom) => elementsOf(pom, "artifactId").includes("maven-failsafe-plugin")) ||
    paths.some((path) => /[a-z0-9]IT\.(java|kt)$/.test(path));
  if (hasIntegrationTests && ciReaches(/^(integration-test|verify|install)$/)) return "verify";
  return elementsOf(root, "module").length > 0 && ciReaches(/^(package|verify|install)$/) ? "package" : "test";
}

/** The wrapper downloads from GitHub, which set-up may not reach. So its version is installed as a toolchain. */
function proposeGradle({ paths, read, ciCommands }: ProjectFolder): ProposedSetup {
  const scripts = paths.filter((path) => /\.gradle(\.kts)?$/.test(path)).map((path) => read(path) ?? "");
  const mentions = (pattern: RegExp): boolean => scripts.some((script) => pattern.test(script));
  const inCi = callsOf(ciCommands, "gradle")
    .flat()
    .filter((task) => /^(integration|integ|functional)Test$/.test(task));
  const main = mentions(/kotlin[.("]+multiplatform/) ? "jvmTest" : "test";
  const tasks = [...new Set([main, ...inCi])].join(" ");
  const needsTag = mentions(/\bgit["', ]+describe\b/);
  return {
    setup: `prefetch gradle ${tasks}`,
    ...(needsTag && { prepare: PLACEHOLDER_TAG }),
    gates: [{ name: "test", run: `gradle --offline --no-daemon ${tasks}` }],
  };
}
