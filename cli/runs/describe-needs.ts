import type { Outcome } from "@/server/core/run/outcome";
import { unpricedModelOf } from "@/server/core/work/budget-alerts";
import { indent } from "./terminal";

type OutcomeNeed = Outcome["needs"][number];

export function approveCommand(run: string, commit: string | null): string {
  return `approve ${run} --commit ${commit?.slice(0, 12)}`;
}

function commandsFor(run: string, { kind, issue, subject }: OutcomeNeed): string[] {
  switch (kind) {
    case "sign":
      return [`plan ${run}`, `sign ${run} --plan ${subject}`];
    case "question":
      return [`answer ${run} "..."`];
    case "blocked":
      return [
        `retry ${run} ${issue} --guidance "..."`,
        `checkout ${run} ${issue}`,
        `drop ${run} ${issue} --reason "..."`,
      ];
    case "paused":
      return [`unpause ${run} ${issue}`];
    case "finding":
      return [`send-back ${run} ${subject}`, `dismiss ${run} ${subject} --reason "..."`];
    case "waivers":
      return [`waive ${run} ID... --reason "..."`, `send-back ${run} ID`];
    case "budget":
    case "alarm": {
      const model = unpricedModelOf(subject);
      if (!model) return [`budget ${run} ${subject} LIMIT`];
      return [`price ${model} --input DOLLARS --output DOLLARS`, `price ${model} --free`];
    }
    case "stuck":
    case "halted":
      return [`retry ${run}`];
    case "forge":
      return [];
    case "merge":
      return [`evidence ${run}`, approveCommand(run, subject)];
  }
}

/** Each thing that waits for a person, with the commands that answer it. */
export function describeNeeds(runId: string, needs: readonly OutcomeNeed[]): string {
  return needs
    .map((need) => {
      const commands = commandsFor(runId, need).map((command) => `$ millwright ${command}`);
      return `${need.title}\n${indent([need.detail, ...commands].filter(Boolean).join("\n"))}`;
    })
    .join("\n");
}
