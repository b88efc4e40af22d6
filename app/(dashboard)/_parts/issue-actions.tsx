import { Ban, MessageSquare, Pause, Play, RotateCcw, Undo2, Wrench } from "lucide-react";
import { act, trpcClient } from "@/app/_lib/trpc";
import type { Action } from "@/app/_lib/use-commands";
import { CopyField } from "@/app/_ui/copy-field";
import { Field, Input } from "@/app/_ui/inputs";
import type { IssueView } from "@/server/views/read-issue";
import { type Ask, CommentField, type Question, TextField } from "./acts";
import { reviseAction } from "./revise-plan";

interface IssueAddress {
  runId: string;
  issue: string;
}

export function messageAction(address: IssueAddress, ask: Ask): Action {
  const question: Question = {
    title: `Message the coder of ${address.issue}`,
    description: "It reads this before its next step. This amends the brief, so the reviewer reads it too.",
    fields: <CommentField runId={address.runId} label="Message" />,
    submit: "Send",
    success: "Message sent",
    send: (fields) => trpcClient.issues.message.mutate({ ...address, text: fields.text("text") }),
  };
  return { label: "Message the coder", icon: MessageSquare, keys: "m", run: () => ask(question) };
}

function mendQuestion(address: IssueAddress): Question {
  return {
    title: `Mend ${address.issue} yourself`,
    description:
      "Check its work out in a clone, commit your fix and push the branch. It then passes the same gates and review as a coder's.",
    fields: (
      <>
        <CopyField
          label="Command that checks the issue out"
          value={`millwright checkout ${address.runId} ${address.issue}`}
        />
        <Field label="Branch with your fix" hint="At the project's origin.">
          <Input name="branch" required spellCheck={false} />
        </Field>
      </>
    ),
    submit: "Gate this branch",
    success: "Sent to the gates",
    send: (fields) => trpcClient.issues.mend.mutate({ ...address, branch: fields.text("branch").trim() }),
  };
}

function sendBackQuestion(address: IssueAddress, verb: string): Question {
  return {
    title: `${verb}: ${address.issue}`,
    description:
      "The coder carries on from its work so far. What you write amends the brief, so the reviewer reads it too.",
    fields: <CommentField runId={address.runId} label="Guidance" placeholder="What should it do differently?" />,
    submit: "Send to the coder",
    success: "Sent to the coder",
    send: (fields) => trpcClient.issues.sendBack.mutate({ ...address, text: fields.text("text") }),
  };
}

function dropQuestion(address: IssueAddress, description: string): Question {
  return {
    title: `Drop ${address.issue}?`,
    description,
    fields: <TextField label="Reason" />,
    submit: "Drop",
    success: "Dropped",
    send: (fields) => trpcClient.issues.drop.mutate({ ...address, reason: fields.text("text") }),
  };
}

/** What someone who may steer can do with an issue now, the likeliest first. */
export function issueActions({ runId, view, ask }: { runId: string; view: IssueView; ask: Ask }): Action[] {
  const { contract, status, block, paused, attempts } = view.issue;
  const address = { runId, issue: contract.key };
  const open = status !== "merged" && status !== "dropped";
  const judged = !block && attempts.length > 0 && status !== "coding" && status !== "dropped";
  const unblock = (): void => ask(sendBackQuestion(address, "Unblock"));
  const retry = (): void => act(trpcClient.issues.sendBack.mutate(address), "Trying again");
  const togglePause = (): void =>
    act(trpcClient.issues.pause.mutate({ ...address, paused: !paused }), paused ? "Resumed" : "Paused");
  const actions: (Action | false)[] = [
    block !== null && { label: "Unblock with guidance", icon: Undo2, primary: true, run: unblock },
    block !== null && { label: "Retry", icon: RotateCcw, run: retry },
    view.offers.mend === true && { label: "Check out and mend", icon: Wrench, run: () => ask(mendQuestion(address)) },
    view.offers.revise === true && reviseAction(runId, ask),
    status === "coding" && !block && !view.openQuestion && messageAction(address, ask),
    judged && { label: "Send back", icon: Undo2, run: () => ask(sendBackQuestion(address, "Send back")) },
    open && paused && { label: "Resume issue", icon: Play, primary: true, run: togglePause },
    open && !paused && !block && { label: "Pause issue", icon: Pause, run: togglePause },
    open && { label: "Drop issue", icon: Ban, danger: true, run: () => ask(dropQuestion(address, view.ifDropped)) },
  ];
  return actions.filter((action) => action !== false);
}
