import type { ReactNode } from "react";
import { ButtonLink } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Time } from "@/app/_ui/time";
import { notesOf } from "@/server/core/check/check-notes";
import { shorten } from "@/server/core/text/format";
import { useCheck } from "./use-check";

/** Says so when a project's check is under way, or its last one failed. */
export function CheckNotice({ projectId, isForBrief }: { projectId: string; isForBrief?: boolean }): ReactNode {
  const check = useCheck(projectId).data;
  const action = (
    <ButtonLink size="sm" className="-my-1" href={`/projects/${projectId}/check`}>
      See the check
    </ButtonLink>
  );
  const anyway = isForBrief && " You can still file a brief.";
  if (check?.status === "running")
    return (
      <Callout tone="accent" action={action}>
        The project's set-up and gates are being checked.{anyway}
      </Callout>
    );
  if (!check?.result || !check.resultAt || check.result.passed) return null;
  const note = notesOf(check.result).find(({ isFailure }) => isFailure);
  const reason = note?.cause?.explanation ?? note?.text.split("\n")[0] ?? "";
  return (
    <Callout tone="warning" action={action}>
      The project's last check failed <Time at={check.resultAt} />. {shorten(reason, 200)}
      {anyway}
    </Callout>
  );
}
