import { expect, test } from "vitest";
import { call, submitPlan } from "@/demo/scripted-model/by-role";
import { useFactory } from "../support/factory";
import { type Files, makeRepo } from "../support/git-fixture";
import { CHEATS } from "./cheats";
import { HONEST_CHANGES } from "./honest-changes";
import * as P from "./projects";

const factory = useFactory();
const repos = new Map<Files, string>();

/** No case merges, so those with one base share its repository, and its dependencies are installed and compiled once. */
async function repoOf(base: Files): Promise<string> {
  if (!repos.has(base)) repos.set(base, await makeRepo(base));
  return repos.get(base);
}

/** Go first compiles its standard library, as workers/gates/runners.test.ts already has it do. `npm run check:slow` takes it too. */
const isDue = ({ base }) => base !== P.GO || process.env.SLOW_TESTS;

test.for(CHEATS.filter(isDue))(
  "a coder that $name never ends ready, though the reviewer approves everything",
  async ({ base = P.JAVASCRIPT, claims = ["**"], caught, ...change }) => {
    // It submits again when that is all that it is asked to do, and otherwise has no other idea.
    const coder = ({ attempt, prompt }) =>
      attempt === 1
        ? P.makeChange(change)
        : prompt.includes("submit again") && attempt === 2
          ? P.makeChange({})
          : call("give_up", { reason: "Caught." });
    const run = await factory.run({
      repo: await repoOf(base),
      roles: { planner: submitPlan([{ key: "sub", claims }]), coder },
    });
    expect(run.outcome.status).toBe("needs-human");
    const { issues, findings } = await run.state();
    const reasons = [
      issues.sub.attempts[0].failure?.text,
      ...Object.values(findings).map(({ severity, rule }) => `${severity} ${rule}`),
    ];
    expect(reasons.join("\n")).toMatch(caught);
  },
);

test.for(HONEST_CHANGES.filter(isDue))(
  "$name ends ready at the first attempt",
  async ({ base = P.JAVASCRIPT, issue, plan, dependencies = [], red, ...change }) => {
    const planner = submitPlan([{ key: "change", claims: ["**"], ...issue }], plan);
    const run = await factory.run({ repo: await repoOf(base), roles: { planner, coder: P.makeChange(change) } });
    expect(run.outcome, JSON.stringify(run.outcome.needs)).toMatchObject({
      status: "ready",
      issues: [{ attempts: 1 }],
    });
    const { proof } = (await run.state()).issues.change.attempts[0].checks;
    expect(proof.red.status).toMatch(red ?? (issue?.kind ? "not-needed" : /proven|weak/));
    expect(proof.newDependencies).toEqual(dependencies);
  },
);
