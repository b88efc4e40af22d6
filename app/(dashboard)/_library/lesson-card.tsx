import { useQuery } from "@tanstack/react-query";
import { Check, Pencil, X } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { plural, sentence } from "@/app/_lib/format";
import { act, type Inputs, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Badge } from "@/app/_ui/badge";
import { Card } from "@/app/_ui/card";
import { Checkbox, Field, Textarea } from "@/app/_ui/inputs";
import { Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import type { Advice } from "@/server/core/library/lesson";
import { ROLES } from "@/server/core/library/roles";
import { issuePath } from "@/server/core/run/issues/issue-path";
import type { ListedLesson } from "@/server/lessons/read-lessons";
import { ActionButtons, type Ask, type Question } from "../_parts/acts";
import { codes, Facts, Fold, Verbatim } from "../_parts/text";

type LessonChoice = Omit<Inputs["lessons"]["decide"], "projectId" | "id" | "shown">;

function decide(lesson: ListedLesson, decision: LessonChoice): Promise<void> {
  return trpcClient.lessons.decide.mutate({ projectId: lesson.projectId, id: lesson.id, shown: lesson, ...decision });
}

function editQuestion(lesson: ListedLesson): Question {
  const fields = (
    <>
      <Field label="Lesson">
        <Textarea name="text" required maxLength={1_000} defaultValue={lesson.text} />
      </Field>
      <Field label="Paths" hint="One a line. With none, it holds everywhere.">
        <Textarea name="paths" rows={2} defaultValue={lesson.paths.join("\n")} mono />
      </Field>
      <fieldset className="grid grid-cols-3 gap-2">
        <legend className="mb-1.5 font-medium">Who gets it</legend>
        {ROLES.filter((role) => role !== "scribe").map((role) => (
          <Checkbox key={role} name="roles" value={role} label={role} defaultChecked={lesson.roles.includes(role)} />
        ))}
      </fieldset>
    </>
  );
  return {
    title: "Edit the lesson",
    submit: "Save",
    success: "Saved",
    fields,
    send: ({ text, lines, all, overwrite }) =>
      decide(lesson, {
        decision: "edited",
        advice: { text: text("text"), paths: lines("paths"), roles: all("roles") as Advice["roles"] },
        overwrite,
      }),
  };
}

function Evidence({ lesson: { projectId, id } }: { lesson: ListedLesson }): ReactNode {
  return (
    <Loaded query={useQuery(trpc.lessons.evidence.queryOptions({ projectId, id }))}>
      {(mistakes) =>
        mistakes.map(({ runId, issueKey, kind, category, summary, repeats, at, ...mistake }) => (
          <div key={`${runId} ${mistake.id}`} className="mt-3 grid gap-1.5">
            <p className="flex flex-wrap items-center gap-2 caption">
              <Link href={issueKey ? issuePath(runId, issueKey) : `/runs/${runId}`} className="link">
                {kind === "finding" ? `Finding ${mistake.id}` : "A failed attempt"} {issueKey && `of ${issueKey}`}
              </Link>
              {sentence(category)} · <Time at={at} />
              {repeats.includes(id) && <Badge tone="warning">After approval</Badge>}
            </p>
            <Verbatim className="max-h-40">{summary}</Verbatim>
          </div>
        ))
      }
    </Loaded>
  );
}

/** `ask` is the list's, so that an edit stays open when someone else's decision takes the lesson off that list. */
export function LessonCard({ lesson, ask }: { lesson: ListedLesson; ask: Ask }): ReactNode {
  const { text, status, document, project, category, roles, paths, evidence, uses, recurrences, decided } = lesson;
  const reject = (): void => act(decide(lesson, { decision: "rejected" }), "Rejected");
  const approve = (): void =>
    act(decide(lesson, { decision: "approved" }), document ? "Marked as applied" : "Approved");
  const approveLabel = document ? "Mark as applied" : "Approve";
  const actions = [
    status !== "rejected" && { label: "Reject", icon: X, run: reject },
    !document && { label: "Edit", icon: Pencil, run: () => ask(editQuestion(lesson)) },
    status !== "approved" && { label: approveLabel, icon: Check, primary: status === "proposed", run: approve },
  ];
  return (
    <Card className="grid grid-cols-1 gap-3 p-4">
      <div className="flex flex-wrap items-center gap-2">
        <Badge tone={document ? "violet" : "accent"}>{document ? `A change to ${document}` : sentence(category)}</Badge>
        <span className="min-w-0 flex-1 truncate caption">{project}</span>
        {useCan("curate") && <ActionButtons size="sm" actions={actions} />}
      </div>
      <p className="wrap-anywhere whitespace-pre-wrap">{text}</p>
      <Facts
        className="text-xs"
        facts={[
          ["For", document ? "A person to apply; no agent changes that file" : roles.join(", ")],
          ["In", !document && (codes(paths) || "Every path")],
          [
            "Effect",
            status === "approved" && !document && `${plural(uses, "use")}, ${plural(recurrences, "recurrence")}`,
          ],
          [`${sentence(status)} by`, decided?.by.name],
        ]}
      />
      <Fold summary={`Evidence: ${plural(evidence, "mistake")}`} className="min-h-6 text-xs">
        <Evidence lesson={lesson} />
      </Fold>
    </Card>
  );
}
