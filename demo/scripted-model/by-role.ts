import type { Contract, PlanDraft } from "@/server/core/run/plan/contract";
import type { Script, ScriptedAnswer, ScriptedReply, ScriptedRequest } from "./script";

type Part = ScriptedReply | Script;

function play(part: Part | undefined, request: ScriptedRequest): ReturnType<Script> {
  if (!part) throw new Error(`no reply for role "${request.role}", issue "${request.issue}"`);
  return typeof part === "function" ? part(request) : part;
}

export function call(tool: string, input: unknown): ScriptedAnswer {
  return { calls: [{ tool, input }] };
}

/** One part for each reply since the latest prompt. The last one repeats. */
export function steps(...parts: Part[]): Script {
  return (request) => play(parts[request.step] ?? parts.at(-1), request);
}

/** One part for each attempt. The last one repeats. */
export function byAttempt(...parts: Part[]): Script {
  return (request) => play(parts[(request.attempt ?? 1) - 1] ?? parts.at(-1), request);
}

export function byIssue(parts: Record<string, Part>): Script {
  return (request) => play(parts[request.issue ?? ""], request);
}

/** A coder's whole attempt, in one reply. */
export function writeAndSubmit(files: Record<string, string>, summary = "Made the change."): ScriptedAnswer {
  const writes = Object.entries(files).map(([path, content]) => ({ tool: "write", input: { path, content } }));
  return { calls: [...writes, { tool: "submit_work", input: { summary } }] };
}

export function submitPlan(
  issues: (Partial<Contract> & { key: string })[],
  rest: Partial<Omit<PlanDraft, "issues">> = {},
): ScriptedAnswer {
  const contracts = issues.map((issue) => ({
    title: `Build ${issue.key}`,
    objective: `Build ${issue.key} as the brief describes it.`,
    criteria: [`${issue.key} works`],
    claims: [`${issue.key}/**`],
    dependsOn: [],
    ...issue,
  }));
  return call("submit_plan", { summary: "A scripted plan.", issues: contracts, ...rest });
}

const DEFAULTS: Record<string, Part> = {
  triager: call("submit_triage", { verdict: "accept", reason: "Clear enough to plan." }),
  "plan-reviewer": call("submit_review", { findings: [] }),
  reviewer: call("submit_review", { findings: [] }),
  verifier: call("submit_verdict", { confirmed: true, evidence: "Confirmed by the script." }),
  "key-test": steps({ ...call("look_up_code", { door: "front" }), reasoning: "The code comes first." }, ({ results }) =>
    call("submit_code", { code: results[0]?.text }),
  ),
};

/** Unless `parts` says otherwise the triager accepts, reviewers approve and the verifier confirms. */
export function byRole(parts: Record<string, Part>): Script {
  return (request) => play(parts[request.role] ?? DEFAULTS[request.role], request);
}
