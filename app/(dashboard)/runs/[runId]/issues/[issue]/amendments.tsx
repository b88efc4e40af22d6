import type { ReactNode } from "react";
import { Badge } from "@/app/_ui/badge";
import { Callout } from "@/app/_ui/callout";
import { Card, Section } from "@/app/_ui/card";
import { Markdown } from "@/app/_ui/markdown";
import { Time } from "@/app/_ui/time";
import type { Amendment, Question } from "@/server/core/run/amendments/state";
import type { Issue } from "@/server/core/run/issues/state";
import type { IssueView } from "@/server/views/read-issue";
import { RemarkItem } from "../../../../_parts/remark";

const KINDS: Record<Amendment["kind"], string> = {
  request: "requested a change",
  guidance: "gave guidance",
  message: "wrote to the coder",
  plan: "wrote to the planner",
  answer: "answered",
};

function AmendmentItem({
  amendment: { kind, by, at, text, carriedOut, dropped },
}: {
  amendment: Amendment;
}): ReactNode {
  const fate = dropped ? (
    <Badge>Dropped by {dropped.by.name}</Badge>
  ) : (
    carriedOut && <Badge tone="success">Merged</Badge>
  );
  const note = (
    <>
      {KINDS[kind]} {fate}
    </>
  );
  return <RemarkItem name={by.name} at={at} text={text} note={note} />;
}

export function Dropped({ issue: { dropped, status } }: { issue: Issue }): ReactNode {
  if (!dropped) return null;
  const what = status === "dropped" ? "this issue" : "work on this issue that had not merged";
  return (
    <Callout>
      <p>
        <strong className="font-semibold">{dropped.by.name}</strong> dropped {what}, <Time at={dropped.at} />.
        {status === "merged" && " What it has merged still ships."}
      </p>
      <p className="wrap-anywhere whitespace-pre-line">{dropped.text}</p>
    </Callout>
  );
}

/** Answers are shown under their questions instead. */
export function Amendments({ view: { amendments } }: { view: IssueView }): ReactNode {
  const said = amendments.filter(({ kind }) => kind !== "answer");
  if (said.length === 0) return null;
  return (
    <Section title="Amendments" description="They change the job, and the later one wins. Each request is a criterion.">
      <ol className="grid gap-3">
        {said.map((amendment) => (
          <AmendmentItem key={amendment.id} amendment={amendment} />
        ))}
      </ol>
    </Section>
  );
}

function PastQuestion({ question, answer }: { question: Question; answer?: Amendment }): ReactNode {
  const unanswered = question.leftToAgent
    ? "Nobody was expected to answer, so the coder was told to decide."
    : "The work that asked ended before anyone answered.";
  return (
    <Card className="grid gap-3 p-4">
      <Markdown>{question.text}</Markdown>
      {answer ? (
        <ol>
          <AmendmentItem amendment={answer} />
        </ol>
      ) : (
        <p className="caption">{unanswered}</p>
      )}
    </Card>
  );
}

export function PastQuestions({ view: { questions, openQuestion, amendments } }: { view: IssueView }): ReactNode {
  const past = questions.filter(({ id }) => id !== openQuestion?.id);
  if (past.length === 0) return null;
  return (
    <Section title="The coder's questions">
      {past.map((question) => (
        <PastQuestion
          key={question.id}
          question={question}
          answer={amendments.find(({ id }) => id === question.answer)}
        />
      ))}
    </Section>
  );
}
