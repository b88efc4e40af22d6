import { MessageSquare } from "lucide-react";
import { trpcClient } from "@/app/_lib/trpc";
import type { Action } from "@/app/_lib/use-commands";
import { type Ask, CommentField, type Question } from "./acts";

export function reviseAction(runId: string, ask: Ask): Action {
  const question: Question = {
    title: "Revise the plan",
    description: "The planner writes a new version, which takes effect once it is signed.",
    fields: <CommentField runId={runId} label="Message to the planner" />,
    submit: "Send",
    success: "Sent to the planner",
    send: (fields) => trpcClient.plans.revise.mutate({ runId, message: fields.text("text") }),
  };
  return { label: "Revise the plan", icon: MessageSquare, run: () => ask(question) };
}
