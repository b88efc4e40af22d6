import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { ActForm } from "@/app/_ui/form";
import { Markdown } from "@/app/_ui/markdown";
import type { Question } from "@/server/core/run/amendments/state";
import { CommentField } from "./acts";

interface AgentQuestionProps {
  runId: string;
  question: Pick<Question, "id" | "text" | "choices">;
  /** Whether the person may answer. */
  allowed: boolean;
}

/** What the planner or a coder asks, with its choices and room for another answer. */
export function AgentQuestion({ runId, question: { id, text, choices }, allowed }: AgentQuestionProps): ReactNode {
  const send = (answer: string): Promise<unknown> => trpcClient.runs.answer.mutate({ runId, question: id, answer });
  const choose = useMutation({ mutationFn: send, meta: { success: "Answered" } });
  return (
    <div className="grid grid-cols-1 gap-4">
      <Markdown>{text}</Markdown>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {[...new Set(choices)].map((choice) => (
          <Button
            key={choice}
            disabled={!allowed || choose.isPending}
            onClick={() => choose.mutate(choice)}
            className="wrap-anywhere h-auto min-h-8 max-w-full whitespace-normal py-1 text-left"
          >
            {choice}
          </Button>
        ))}
      </div>
      {allowed && (
        <ActForm submit="Answer" success="Answered" send={(fields) => send(fields.text("text"))}>
          <CommentField runId={runId} label={choices.length > 0 ? "Or in your own words" : "Your answer"} />
        </ActForm>
      )}
    </div>
  );
}
