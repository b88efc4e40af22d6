import type { Outcome } from "@/server/core/run/outcome";
import { quote } from "@/server/core/text/quote";
import { unpricedModelOf } from "@/server/core/work/budget-alerts";
import { mendCommand } from "../environment/mend-command";
import { indent } from "./terminal";

type OutcomeNeed = Outcome["needs"][number];

/** The command that approves what this need is about, if it is about an approval. */
export function approveCommand(run: string, { kind, subject, approval }: OutcomeNeed): string | undefined {
  if (kind === "merge") return `approve ${run} --commit ${subject?.slice(0, 12)}`;
  if (!approval) return undefined;
  return `approve ${run} --commit ${approval.commit.slice(0, 12)} --findings ${approval.waives.join(" ")} --waive "..."`;
}

function commandsFor(run: string, need: OutcomeNeed): (string | false | undefined)[] {
  const { kind, issue, subject, hosts = [] } = need;
  // Code in a sandbox chose the host's name, and a person pastes this into a shell.
  const allow = hosts.map((host) => `allow-host ${run} ${quote(host)}${kind === "blocked" ? ` --issue ${issue}` : ""}`);
  const revise = need.revise && `revise ${run} "..."`;
  const drop = issue !== null && `drop ${run} ${issue} --reason "..."`;
  const requestChanges = `request-changes ${run} "..."`;
  const cancel = `cancel ${run}`;
  switch (kind) {
    case "sign":
      return [`plan ${run}`, ...allow, revise, `sign ${run} --plan ${subject}`];
    case "question":
      if (subject)
        return [`answer ${run} ${need.question?.choices.length ? "NUMBER_OR_TEXT" : '"..."'} --question ${subject}`];
      return [...allow, `answer ${run} "..."`, `answer ${run} "..." --overrule`, cancel];
    case "blocked":
      return [
        ...allow,
        `retry ${run} ${issue} --guidance "..."`,
        revise,
        need.mend && `checkout ${run} ${issue}`,
        drop,
      ];
    case "paused":
      return [`unpause ${run} ${issue}`, drop];
    case "finding":
      return [
        `send-back ${run} ${subject}${need.needsIssue ? " --issue KEY" : ""}`,
        `dismiss ${run} ${subject} --reason "..."`,
      ];
    case "waivers": {
      const approve = approveCommand(run, need);
      return [approve && `evidence ${run}`, approve, `waive ${run} ID... --reason "..."`, `send-back ${run} ID`];
    }
    case "budget":
    case "alarm": {
      const model = unpricedModelOf(subject);
      if (!model) return [`budget ${run} ${subject} LIMIT`];
      return [`price ${model} --input DOLLARS --output DOLLARS`, `price ${model} --free`];
    }
    case "cache":
      return [];
    case "stuck":
      return [...allow, `retry ${run}`, cancel];
    case "halted":
      return [revise ?? `retry ${run}`, cancel];
    case "forge":
      return [requestChanges, cancel];
    case "merge":
      return [`evidence ${run}`, requestChanges, approveCommand(run, need)];
  }
}

/** Each thing that waits for a person, with the commands that answer it. */
export function describeNeeds(runId: string, needs: readonly OutcomeNeed[]): string {
  return needs
    .map((need) => {
      const commands = commandsFor(runId, need).flatMap((command) => (command ? `$ millwright ${command}` : []));
      // A host has a command of the run's own, which also tries again.
      const mends = (need.causes ?? []).flatMap(
        ({ mend }) => (mend && mend.kind !== "allow-host" && mendCommand(mend, "REPOSITORY")) || [],
      );
      return `${need.title}\n${indent([need.detail, ...mends.map((command) => `$ ${command}`), ...commands].filter(Boolean).join("\n"))}`;
    })
    .join("\n");
}
