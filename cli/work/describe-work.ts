import type { ToolAnswer } from "@/server/attended/call-tool";
import type { Assignment } from "@/server/attended/read-work";
import { MillwrightError } from "@/server/core/errors";
import { describeNeeds } from "../runs/describe-needs";
import type { Next } from "./take-next";

export function parseWorkId(id: string): { runId: string; lease: number } {
  const [, runId, lease] = /^([\w-]{1,100})\/([1-9]\d{0,8})$/.exec(id.trim()) ?? [];
  if (!runId)
    throw new MillwrightError(
      "invalid",
      `"${id.slice(0, 100)}" is not the id of work. Use the id that came with it, RUN/NUMBER.`,
    );
  return { runId, lease: Number(lease) };
}

export function describeWork(work: Assignment, howTo: string[] = []): string {
  const { id, role, issue, instructions, prompts, earlierCalls, tools } = work;
  return [
    `Work ${id}: you are the ${role}${issue ? ` of ${issue}` : ""}.`,
    "The files are in the factory's sandbox, not on your machine. Reach them only through this work's tools, which are listed last.",
    ...howTo,
    `# Instructions\n\n${instructions}`,
    ...(earlierCalls > 0
      ? [
          "Some of this was worked on before, and any files are as that work left them. The last prompt says what to do now.",
        ]
      : []),
    ...prompts.map((text, index) => `# Prompt ${index + 1} of ${prompts.length}\n\n${text}`),
    `# Tools\n\n${tools.map(({ name, description, inputSchema }) => `- ${name}: ${description}\n  ${JSON.stringify(inputSchema)}`).join("\n")}`,
  ].join("\n\n");
}

/** An agent's shell may cut long output, so what it needs to go on comes first. */
export function describeForShell(work: Assignment): string {
  return describeWork(work, [
    `Call a tool with \`millwright work call ${work.id} TOOL JSON\`, and finish with \`millwright work submit ${work.id} JSON\`, which calls the work's \`submit_\` tool. Both also read the JSON from standard input. To send a script or a file without escaping it, name its field and put it on standard input: \`millwright work call ${work.id} bash --text command <<'EOF'\`, or \`write '{"path": "a.txt"}' --text content\`. To make several calls at once, join them with &&. If this text was cut short, send \`millwright work show ${work.id}\` to a file and read that.`,
  ]);
}

export function describeNext({ work, forAnotherContext, outcome, stillHeld, questions }: Next): string {
  if (work) return describeWork(work);
  if (outcome) {
    const { runId, status, needs } = outcome;
    const theirs = needs.length > 0 ? ` The commands below are theirs.\n${describeNeeds(runId, needs)}` : "";
    return `Stop: run ${runId} is ${status}. Tell the person.${theirs}`;
  }
  const asked = questions && `Tell the person of these questions, then ask again.\n${questions.join("\n\n")}`;
  if (stillHeld)
    return `This context holds all of the run's open work: ${stillHeld.join(", ")}. Submit or release it. ${asked ?? ""}`.trimEnd();
  if (asked) return `No work is free yet. ${asked}`;
  if (forAnotherContext.length === 0) return "No work is free yet. Ask again.";
  const waiting = forAnotherContext.map(
    ({ runId, role, issue }) => `- role ${role}${issue ? `, of ${issue}` : ""}, in run ${runId}`,
  );
  return `This work must be done in another context to count as held out:\n${waiting.join("\n")}`;
}

export function describeAnswer({ output, messages }: ToolAnswer): string {
  return [...messages, output].join("\n\n");
}
