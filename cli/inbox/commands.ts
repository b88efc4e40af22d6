import { type Command, InvalidArgumentError } from "commander";
import { ATTACH_FLAG, addCommand, JSON_FLAG, lazy } from "../add-command";

function positive(text: string): number {
  const value = Number(text.replace(/[,_$]/g, ""));
  if (!(value > 0)) throw new InvalidArgumentError("Give a number above 0.");
  return value;
}

function commitId(text: string): string {
  if (!/^[0-9a-f]{7,}$/i.test(text)) throw new InvalidArgumentError("Give at least 7 characters of the commit's id.");
  return text.toLowerCase();
}

const read = lazy(() => import("./read"));
const acts = lazy(() => import("./acts"));

/** A command for each thing that a person can do in the inbox. */
export function addInboxCommands(program: Command): void {
  const command = (usage: string, description: string): Command =>
    addCommand(program, usage, description).helpGroup("Answering the inbox:");
  /** An act carries the run on, and reports as `run` does. */
  const act = (usage: string, description: string): Command =>
    command(usage, description)
      .option("--json", "print the outcome as one line of JSON")
      .option("--no-wait", "return once it is recorded");
  const REASON = ["--reason <text>", "why, for the record"] as const;

  command("status [run]", "list the runs, or show one with what it needs")
    .option(...JSON_FLAG)
    .action(read.status);
  command("inbox", "list all that waits for a person, with the commands that answer it")
    .option("--mine", "only what is assigned to the token's owner")
    .option(...JSON_FLAG)
    .action(read.inbox);
  command("assign <run> <need> <person>", 'assign a need, as `inbox` names it, to a name, an id or "nobody"').action(
    acts.assign,
  );
  command("plan <run>", "print the latest plan").action(read.plan);
  command("evidence <run>", "print the evidence report as Markdown").action(read.evidence);

  act("sign <run>", "sign the plan")
    .option("--plan <version>", "refuse unless this is still the latest version", positive)
    .action(acts.sign);
  act("revise <run> <message>", "ask the planner for a new version of the plan")
    .option(...ATTACH_FLAG)
    .action(acts.revise);
  act("answer <run> <answer>", "answer a question, in words or with the number of one of its choices")
    .option("--question <id-or-issue>", "which one, such as Q2 or its issue's key, when several are open")
    .option("--overrule", "go on without asking the triager again")
    .option(...ATTACH_FLAG)
    .action(acts.answer);
  act("allow-host <run> <host>", "let the project's set-up reach a host that the run was refused, and try again")
    .option("--issue <key>", "of the blocked issues, try only this one again")
    .action((runId, host, options) =>
      acts.record(runId, options, (client) => client.runs.allowHost.mutate({ runId, host, issue: options.issue })),
    );
  act("waive <run> <findings...>", "accept S3 or S4 findings")
    .requiredOption(...REASON)
    .action((runId, ids, options) =>
      acts.record(runId, options, (client) => client.findings.waive.mutate({ runId, ids, reason: options.reason })),
    );
  act("revoke <run> <finding>", "take a waiver back").action((runId, id, options) =>
    acts.record(runId, options, (client) => client.findings.revoke.mutate({ runId, id })),
  );
  act("dismiss <run> <finding>", "dismiss a false alarm")
    .requiredOption(...REASON)
    .action((runId, id, options) =>
      acts.record(runId, options, (client) => client.findings.dismiss.mutate({ runId, id, reason: options.reason })),
    );
  act("send-back <run> <finding>", "have a coder mend a finding")
    .option("--issue <key>", "the issue whose coder should; by default, the one that it belongs to, or a new one")
    .action((runId, id, options) =>
      acts.record(runId, options, (client) => client.findings.sendBack.mutate({ runId, id, issue: options.issue })),
    );
  act("retry <run> [issue]", "try again what has stopped, or send one issue back to its coder")
    .option("--guidance <text>", "what the coder should know")
    .option(...ATTACH_FLAG)
    .action(acts.retry);
  act("rerun <run> [issue]", "run gates again, on an issue's commit or on the branch")
    .option("--gate <names...>", "only these gates")
    .action((runId, issue, options) =>
      acts.record(runId, options, (client) =>
        client.runs.rerunGates.mutate({ runId, issue: issue ?? null, gates: options.gate ?? [] }),
      ),
    );
  act("quarantine <run> <test>", "excuse a flaky test for the rest of the run")
    .requiredOption(...REASON)
    .action((runId, name, options) =>
      acts.record(runId, options, (client) => client.runs.quarantine.mutate({ runId, name, reason: options.reason })),
    );
  act("drop <run> <issue>", "drop an issue's unmerged work and what cannot do without it, and ship the rest")
    .requiredOption(...REASON)
    .action(acts.drop);
  command("checkout <run> <issue>", "check out an issue's unmerged work on a new branch of this clone").action(
    lazy(() => import("./mend")).checkout,
  );
  act("mend <run> <issue>", "have your own commits gated and reviewed as a blocked issue's next attempt")
    .requiredOption("--branch <name>", "the branch, in the project's repository, that holds them")
    .action((runId, issue, options) =>
      acts.record(runId, options, (client) => client.issues.mend.mutate({ runId, issue, branch: options.branch })),
    );
  act("budget <run> <budget>", "raise or lower a run's budget, such as run:tokens, run:usd or issue:KEY:tokens")
    .argument("<limit>", "the new limit", positive)
    .action((runId, budget, limit, options) =>
      acts.record(runId, options, (client) => client.runs.raiseBudget.mutate({ runId, budget, limit })),
    );
  act("approve <run>", "approve the merge into the default branch")
    .option("--commit <id>", "refuse unless the branch is still at this commit", commitId)
    .option("--waive <reason>", "also waive the open S3 findings, for this reason")
    .option("--findings <ids...>", "with --waive: only these, so that any other open one refuses the approval")
    .action(acts.approve);
  act("request-changes <run> <text>", "have a coder make a change on the same branch, with no new plan")
    .option("--file <path>", "the file that it is about, which picks the coder")
    .option("--line <number>", "the line of that file", positive)
    .option("--issue <key>", "the issue whose coder should")
    .option(...ATTACH_FLAG)
    .action(acts.requestChanges);
  act("follow-up <run> <brief>", "file a brief that knows what a merged run did")
    .option("--yes", "sign the plan")
    .option(...ATTACH_FLAG)
    .action(acts.followUp);
  command("pause <run> [issue]", "pause a run, or one issue").action((runId, issue) =>
    acts.pause(runId, issue, true, { wait: false }),
  );
  act("unpause <run> [issue]", "carry on a paused run or issue").action((runId, issue, options) =>
    acts.pause(runId, issue, false, options),
  );
  command("cancel <run>", "cancel a run; its branch stays").action((runId) =>
    acts.record(runId, { wait: false }, (client) => client.runs.cancel.mutate({ runId })),
  );
}
