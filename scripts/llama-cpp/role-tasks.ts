import { contractSchema, planDraftSchema } from "@/server/core/run/plan/contract";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { docsTool } from "@/workers/agent/outside/docs-tool";
import { adviserTask } from "@/workers/agent/roles/adviser";
import { withAsk } from "@/workers/agent/roles/ask";
import { withBackground } from "@/workers/agent/roles/background";
import { builderTask } from "@/workers/agent/roles/builder";
import { type CoderEnding, type CoderInput, coderTask } from "@/workers/agent/roles/coder";
import { planReviewerTask } from "@/workers/agent/roles/plan-reviewer";
import { plannerTask } from "@/workers/agent/roles/planner";
import { reviewerTask } from "@/workers/agent/roles/reviewer";
import { articlesTask, lessonsTask } from "@/workers/agent/roles/scribe";
import { testerTask } from "@/workers/agent/roles/tester";
import { triagerTask } from "@/workers/agent/roles/triager";
import { verifierTask } from "@/workers/agent/roles/verifier";
import type { AgentTask } from "@/workers/agent/task";
import { withBrowser } from "@/workers/agent/tools/browser-tool";
import { withPackageTools } from "@/workers/agent/tools/package-tools";

export const settings = repoSettingsSchema.parse({ gates: [{ name: "test", run: "npm test" }] });

const issue = { key: "greet", title: "Greet", objective: "Say hello.", criteria: ["It greets"], claims: ["**"] };
const contract = contractSchema.parse(issue);
const plan = planDraftSchema.parse({ summary: "Greet.", issues: [issue] });
const commission = { brief: "Greet the user.", amendments: [] };
const judged = { subject: { ...commission, contract }, diff: { text: "+hello", cut: false } };
const unused = (): Promise<never> => Promise.reject(new Error("No conversation of this check calls that tool."));

export function coderTaskWith(changes: Partial<CoderInput> = {}): AgentTask<CoderEnding> {
  const given = { ...commission, contract, articles: [], dependencies: [], feedback: [], requestFile: unused };
  return coderTask({ ...given, ...changes });
}

/** With the tools that a project's settings can add to a role's own. */
function withEveryTool(task: AgentTask<unknown>): AgentTask<unknown> {
  const skills = [{ name: "deploy", description: "Deploys.", path: "SKILL.md", text: "Deploy." }];
  const whole = withBackground(withAsk(withPackageTools(withBrowser(task, settings))), { governance: [], skills });
  return { ...whole, extraTools: [...(whole.extraTools ?? []), docsTool(["docs.example"], [])] };
}

/** A task of each kind, so that between them they have every tool. */
export const ROLE_TASKS: AgentTask<unknown>[] = [
  triagerTask(commission),
  plannerTask({
    ...commission,
    needsGates: true,
    toolchains: [],
    files: [],
    imports: {},
    feedback: [],
    current: plan,
    check: () => [],
  }),
  planReviewerTask({ ...commission, plan, warnings: [] }),
  withEveryTool(coderTaskWith()),
  testerTask(judged.subject),
  reviewerTask({
    ...judged,
    commit: "abc1234",
    files: [],
    settings,
    criteria: [],
    earlierFindings: [],
    gateResults: unused,
    readTurns: unused,
  }),
  verifierTask({ ...judged, finding: { severity: "S2", summary: "It does not greet." } }),
  adviserTask({ role: "researcher", question: "How?", contract, dependents: [], articles: [], notes: [] }),
  lessonsTask({ taxonomy: { fallback: "other", categories: {} }, existing: [], contracts: [], mistakes: [] }),
  articlesTask(commission.brief, []),
  builderTask({ said: ["Make an agent."], news: [], language: null, agents: [], readAgent: unused, check: unused }),
];
