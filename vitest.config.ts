import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** The files that take longest. One that started last would run on alone. */
const SLOW = /chaos|cheats|runners|scaffolds|issue-to-merge|monorepo|honest|conformance|train\.test|judgement/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{app,cli,server,workers,e2e,demo,bench}/**/*.test.{ts,tsx}"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests mostly wait for Postgres, git and sandboxes, so no core is kept free.
    maxWorkers: "100%",
    sequence: { sequencer: SlowFirst },
    // The developer's own database, queue and keys must never reach a test.
    setupFiles: ["e2e/support/forget-settings.ts"],
  },
});
