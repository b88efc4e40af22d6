import { runInNewContext } from "node:vm";
import { z } from "zod";
import { outputChecker } from "@/server/core/agents/output-schema";
import { type Contract, WORKING_TOOLS } from "@/server/core/run/plan/contract";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { AgentTask, EndingTool } from "../task";
import { installDependenciesTool } from "../tools/command-tools";
import { argumentSchema, defineTool, failure, proseSchema, type Tool } from "../tools/tool";
import {
  bullets,
  contractSection,
  type Documents,
  documents,
  feedbackSections,
  paragraphs,
  section,
  settingsSection,
} from "./sections";

export interface CoderInput {
  contract: Contract;
  settings: RepoSettings;
  articles: Documents;
  /** What a researcher or a designer wrote ahead of this issue or its dependencies. */
  notes?: Documents;
  dependencies: { key: string; title: string; summary: string; output?: unknown }[];
  /** What the gates wrote on the base. */
  gateOutput?: string[];
  /** What failed, verbatim. */
  feedback: string[];
  requestFile: (path: string, reason: string) => Promise<{ granted: boolean; reason: string }>;
}

export type CoderEnding =
  { kind: "submitted"; summary: string; output?: unknown } | { kind: "gave-up"; reason: string };

const CHECK_MS = 2_000;
const workSchema = z.object({
  summary: proseSchema.describe("What you changed, and what those who build on it must know"),
});
const submitted = (work: { summary: string; output?: unknown }): CoderEnding => ({ kind: "submitted", ...work });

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

function requestFileTool(requestFile: CoderInput["requestFile"]): Tool {
  return defineTool({
    name: "request_file",
    description:
      "Ask to change one file outside your claims. Ask before you change it. A file that is granted is committed even if it is ignored.",
    schema: z.object({ path: argumentSchema, reason: proseSchema }),
    async run({ path, reason }) {
      const answer = await requestFile(path, reason);
      if (!answer.granted) return failure(`Refused. ${answer.reason}`);
      // The checkpoint takes in the file, if it was written earlier and left out.
      return { output: `Granted. ${answer.reason}`, mayHaveWritten: true };
    },
  });
}

function request({ feedback }: CoderInput): string {
  if (feedback.length === 0) return "Carry out the contract, and call submit_work.";
  return paragraphs(
    "The work came back. Here is why, verbatim.",
    feedbackSections(feedback),
    "Look at the files as they are now, mend each cause, and call submit_work again.",
  );
}

function gateOutputSection(paths: string[] = []): string {
  const rule =
    "Running the gates writes files such as these. They are left out of your commit, unless you change one yourself, by name, or call request_file for it.";
  return section("gate-output", paths.length > 0 ? paragraphs(rule, bullets(paths.slice(0, 30))) : "");
}

function dependencySection({ key, title, summary, output }: CoderInput["dependencies"][number]): string {
  const result = output !== undefined && `Output: ${JSON.stringify(output)}`;
  return section("dependency", paragraphs(title, summary, result), key);
}

export function coderTask(input: CoderInput): AgentTask<CoderEnding> {
  const { tools, outputSchema } = input.contract;
  return {
    role: "coder",
    material: [
      settingsSection(input.settings),
      gateOutputSection(input.gateOutput),
      ...documents("article", input.articles),
      ...documents("notes", input.notes ?? []),
      ...input.dependencies.map(dependencySection),
      contractSection(input.contract),
      section("output-schema", JSON.stringify(input.contract.outputSchema)),
    ],
    request: request(input),
    workingTools: WORKING_TOOLS.filter((name) => tools?.includes(name) ?? true),
    toolsForWriters: [requestFileTool(input.requestFile), installDependenciesTool],
    usesSkills: true,
    endings: [outputSchema ? submitWorkWithOutput(outputSchema) : submitWork, giveUp],
  };
}
