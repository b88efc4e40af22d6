import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { ButtonLink } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { CopyField, CopyLines } from "@/app/_ui/copy-field";
import { type Cause, describeCause, type Mend } from "@/server/core/check/cause";
import { Code } from "../text";

interface CauseProps {
  cause: Cause;
  projectId?: string;
  /** The button that allows a host, where the page has none of its own. */
  hostAction?: (host: string) => ReactNode;
}

/** Shows what stands between backticks as code. The text may come from a repository, so it is no Markdown. */
export function withCode(text: string): ReactNode {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one text never move
  return text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? <Code key={at}>{part}</Code> : part));
}

/** The form on the Environment tab that does a mend, filled in. */
function formFor(mend: Mend): { label: string; query: Record<string, string> } | null {
  if (mend.kind === "set-variable") return { label: "Add the variable", query: { add: "secrets", name: mend.name } };
  if (mend.kind !== "add-registry") return null;
  const { registry: kind, url = "", scope = "" } = mend;
  return { label: "Add the registry", query: { add: "registries", kind, url, scope } };
}

function MendView({ mend, projectId, hostAction }: Omit<CauseProps, "cause"> & { mend: Mend }): ReactNode {
  const isAdmin = useCan("manage-projects");
  const form = !mend.lines && formFor(mend);
  return (
    <>
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <p className="wrap-anywhere min-w-0 flex-1 basis-60">{withCode(mend.text)}</p>
        {isAdmin && mend.kind === "allow-host" && hostAction?.(mend.host)}
        {isAdmin && form && projectId && (
          <ButtonLink
            size="sm"
            icon={Plus}
            href={`/projects/${projectId}/environment?${new URLSearchParams(form.query)}`}
          >
            {form.label}
          </ButtonLink>
        )}
      </div>
      {mend.lines && <CopyLines label="Lines for millwright.yml" value={mend.lines} />}
      {mend.kind === "update-lockfile" && <CopyField label="The command" value={mend.command} />}
    </>
  );
}

export function CauseView({ cause: { line, excerpt, explanation, mend }, ...props }: CauseProps): ReactNode {
  const at = excerpt.indexOf(line);
  return (
    <div className="grid min-w-0 grid-cols-1 gap-3 rounded-lg border p-4">
      {explanation && <p className="wrap-anywhere font-medium">{withCode(explanation)}</p>}
      <pre className="wrap-anywhere whitespace-pre-wrap rounded-md border bg-subtle px-3 py-2 font-mono text-muted text-xs leading-4.5">
        {at < 0 ? excerpt : excerpt.slice(0, at)}
        {at >= 0 && <mark className="bg-transparent font-semibold text-danger">{line}</mark>}
        {at >= 0 && excerpt.slice(at + line.length)}
      </pre>
      {mend && <MendView mend={mend} {...props} />}
    </div>
  );
}

export function RunCauses({ runId, causes = [] }: { runId: string; causes?: Cause[] }): ReactNode {
  const enabled = causes.some(({ mend }) => mend && formFor(mend));
  const projectId = useQuery(trpc.views.run.queryOptions({ runId }, { enabled })).data?.head.projectId;
  const distinct = new Map(causes.map((cause) => [describeCause(cause), cause]));
  return Array.from(distinct, ([text, cause]) => <CauseView key={text} cause={cause} projectId={projectId} />);
}

/** Why only a person may sign a plan. The causes that `text` spells out are shown below it, each with its mend. */
export function Doubts({ runId, text, causes = [] }: { runId: string; text: string; causes?: Cause[] }): ReactNode {
  const named = causes.filter((cause) => text.includes(describeCause(cause)));
  const rest = named.reduce((left, cause) => left.replace(`\n\n${describeCause(cause)}`, ""), text);
  return (
    <>
      {rest && <Callout tone="warning">{withCode(rest)}</Callout>}
      <RunCauses runId={runId} causes={named} />
    </>
  );
}
