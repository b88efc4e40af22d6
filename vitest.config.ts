import { availableParallelism } from "node:os";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { BaseSequencer, type ProjectConfig, type TestSpecification } from "vitest/node";

const ALL = "{app,cli,server,workers,e2e,demo,bench}/**/*.test.{ts,tsx}";
/** These touch no database, disk or environment, so they can share a process and import each module once. */
const PURE = "{app,server/core}/**/*.test.{ts,tsx}";

/** The files that take longest. One that started last would run on alone. */
const SLOW =
  /catalogue\.test|chaos|runners|scaffolds|issue-to-merge|monorepo|conformance|train\.test|judgement|runs\/command-line|reconcile/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

function project(test: ProjectConfig): TestProjectInlineConfiguration {
  return {
    resolve: { alias: { "@": import.meta.dirname } },
    test: {
      testTimeout: 120_000,
      hookTimeout: 120_000,
      // The default, one second, is too short for anything on a busy machine.
      expect: { poll: { timeout: 60_000 } },
      // The developer's own database, queue and keys must never reach a test.
      setupFiles: ["e2e/support/forget-settings.ts"],
      ...test,
    },
  };
}

export default defineConfig({
  test: {
    projects: [
      project({ name: "isolated", include: [ALL], exclude: [PURE] }),
      project({ name: "pure", include: [PURE], isolate: false }),
    ],
    // Tests often wait for leases, polls and containers, and one more worker than cores fills those gaps.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SlowFirst },
  },
});
