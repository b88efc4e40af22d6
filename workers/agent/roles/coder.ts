import { runInNewContext } from "node:vm";
import { z } from "zod";
import { outputChecker } from "@/server/core/agents/output-schema";
import type { CodersWord } from "@/server/core/run/issues/state";
import { type Contract, WORKING_TOOLS } from "@/server/core/run/plan/contract";
import type { AgentTask, EndingTool } from "../task";
import { installDependenciesTool } from "../tools/command-tools";
import { keepBothEnds } from "../tools/cut-output";
import { type RequestFile, requestFileTool } from "../tools/request-file-tool";
import { proseSchema } from "../tools/tool";
import {
  amendmentSections,
  briefSection,
  bullets,
  type Commission,
  contractSection,
  type Documents,
  documents,
  feedbackSections,
  paragraphs,
  section,
} from "./sections";
import { withGitWarnings } from "./unfinished-git";

export interface CoderInput extends Commission {
  contract: Contract;
  /** The ids of the requests for changes that this attempt must meet. */
  requests?: string[];
  /** What the evidence now quotes agents as saying, which a request may make untrue. */
  statements?: { id: string; label: string; text: string }[];
  /** The findings that stand on the run's branch, which a request may speak of. */
  findings?: string[];
  /** It may change files beyond its claims. */
  isUnconfined?: boolean;
  /** The issues whose fixes have just been put under its work. */
  fixesTaken?: string[];
  articles: Documents;
  /** What a researcher or a designer wrote ahead of this issue or its dependencies. */
  notes?: Documents;
  dependencies: { key: string; title: string; summary: string; output?: unknown }[];
  /** What the gates wrote on the base. */
  gateOutput?: string[];
  /** What failed, verbatim. */
  feedback: string[];
  requestFile: RequestFile;
}

export type CoderEnding = ({ kind: "submitted" } & CodersWord) | { kind: "gave-up"; reason: string };

const CHECK_MS = 2_000;
const remarksSchema = z.array(z.string().trim().min(1).max(1_000)).max(20).optional();
const workSchema = z.object({
  summary: proseSchema.describe("What you changed, and what those who build on it must know"),
  assumptions: remarksSchema.describe(
    "Each choice of yours that a person might have made otherwise. Give all that still hold, except those under `statements`",
  ),
  notChecked: remarksSchema.describe("Each thing that you could not run or check, except those under `statements`"),
  outdated: z.array(z.string()).max(200).optional().describe("The ids of the statements that your work makes untrue"),
});
const submitted = (work: CodersWord): CoderEnding => ({ kind: "submitted", ...work });

const submitWork: EndingTool<CoderEnding> = {
  name: "submit_work",
  description: "Hand in the workspace as it is now. The factory commits it and runs the gates.",
  schema: workSchema.transform(submitted),
};

const giveUp: EndingTool<CoderEnding> = {
  name: "give_up",
  description: "Stop, and pass the issue to a person. This is never held against you.",
  schema: z
    .object({ reason: proseSchema.describe("What is in the way, what you tried, and what would unblock it") })
    .transform(({ reason }) => ({ kind: "gave-up", reason })),
};

function submitWorkWithOutput(schema: Record<string, unknown>): EndingTool<CoderEnding> {
  const output = z
    .unknown()
    .optional()
    .meta({ description: "Required. It must fit the output schema", type: schema.type });
  return {
    ...submitWork,
    schema: workSchema.extend({ output }).transform(submitted),
    check(ending) {
      const problemsIn = outputChecker(schema);
      const check = (): string[] => problemsIn("output" in ending ? ending.output : undefined);
      try {
        // Only for the time limit: a model wrote the schema's patterns, and a slow one would stall the worker.
        return runInNewContext("check()", { check }, { timeout: CHECK_MS });
      } catch {
        return ["output could not be checked against the schema in time; make it shorter and simpler"];
      }
    },
  };
}

const UNCONFINED =
  "You may change any file that this needs, without request_file, except protected files and the claims of unfinished issues. You may rename, split or remove tests that this run added. Those that the target branch has must stay.";

function statementsSection(statements: CoderInput["statements"] = []): string {
  const rule =
    "The pull request quotes these. They stay there unless you name them in `outdated` when you submit, so name each that your work makes untrue, and repeat none. To reword one, name it there and give the new wording as your own.";
  const lines = statements.map(({ id, label, text }) => `${id} (${label}): ${text}`);
  return section("statements", lines.length > 0 ? paragraphs(rule, keepBothEnds(bullets(lines))) : "");
}

function findingsSection(findings: string[] = []): string {
  const rule = "People can see these findings on the branch. Mend one only if you are asked to.";
  return section("findings", findings.length > 0 ? paragraphs(rule, keepBothEnds(bullets(findings))) : "");
}

function request({ feedback, requests = [], isUnconfined, fixesTaken }: CoderInput): string {
  if (fixesTaken) {
    return paragraphs(
      `The work of ${fixesTaken.join(", ")} has been fixed, and your workspace now has that fix under your own changes.`,
      feedbackSections(feedback),
      "Look at the files as they are now, remove anything that worked around the fault, carry on, and call submit_work.",
    );
  }
  if (feedback.length === 0) return "Carry out the contract, and call submit_work.";
  return paragraphs(
    requests.length > 0
      ? `A person has asked for changes (${requests.join(", ")}), which a reviewer will check as criteria. This is what you must act on now, verbatim.`
      : "The work came back. Here is why, verbatim.",
    feedbackSections(feedback),
    isUnconfined && UNCONFINED,
    "Look at the files as they are now, deal with each point, and call submit_work.",
  );
}

function gateOutputSection(paths: string[] = []): string {
  const rule =
    "Running the gates writes files such as these. They are left out of your commit, unless you change one yourself, by name, or call request_file for it.";
  return section("gate-output", paths.length > 0 ? paragraphs(rule, bullets(paths.slice(0, 30))) : "");
}

function dependencySection({ key, title, summary, output }: CoderInput["dependencies"][number]): string {
  const result = output !== undefined && `Output: ${JSON.stringify(output)}`;
  return section("dependency", paragraphs(title, keepBothEnds(summary), result), key);
}

export function coderTask(input: CoderInput): AgentTask<CoderEnding> {
  const { tools, outputSchema } = input.contract;
  return withGitWarnings({
    role: "coder",
    material: [
      gateOutputSection(input.gateOutput),
      briefSection(input.brief, input.contract),
      ...documents("article", input.articles),
      ...documents("notes", input.notes ?? []),
      ...input.dependencies.map(dependencySection),
      contractSection(input.contract),
      section("output-schema", JSON.stringify(input.contract.outputSchema)),
      ...amendmentSections(input.amendments),
      statementsSection(input.statements),
      findingsSection(input.findings),
    ],
    request: request(input),
    workingTools: WORKING_TOOLS.filter((name) => tools?.includes(name) ?? true),
    toolsForWriters: [requestFileTool(input.requestFile), installDependenciesTool],
    usesSkills: true,
    endings: [outputSchema ? submitWorkWithOutput(outputSchema) : submitWork, giveUp],
  });
}
