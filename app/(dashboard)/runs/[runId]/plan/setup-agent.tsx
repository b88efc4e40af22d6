import type { ReactNode } from "react";
import { Callout } from "@/app/_ui/callout";
import { describeTestFiles, type TestFileCount } from "@/server/core/gates/reports/test-file-count";
import { plural } from "@/server/core/text/format";
import type { SetupAgentView } from "@/server/views/read-plan";
import { StatusIcon } from "../../../_parts/status";
import { Fold, Verbatim } from "../../../_parts/text";
import { TextChanges } from "../../../_parts/text-changes";

export function SetupAgent({ agent }: { agent: SetupAgentView }): ReactNode {
  const { outcome, trials, failure, proposed, mended } = agent;
  if (!outcome) {
    return (
      <p className="flex items-center gap-2 text-muted">
        <StatusIcon status="running" /> The proposed settings fail on the base. The set-up agent is looking for others.
      </p>
    );
  }
  if (outcome.how !== "mended") return <Callout>{agent.summary}</Callout>;
  const text = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");
  return (
    <section aria-label="The set-up agent" className="overflow-hidden rounded-lg border">
      <h3 className="flex h-9 items-center justify-between gap-2 border-b bg-subtle px-4 font-medium">
        What the set-up agent changed <span className="font-normal caption">{plural(trials, "trial")}</span>
      </h3>
      <div className="grid grid-cols-1 gap-2 border-b px-4 py-3">
        <p className="wrap-anywhere whitespace-pre-line">{outcome.reason}</p>
        <Fold summary={<span className="text-muted">How the proposed settings failed</span>}>
          <Verbatim className="mt-2">{failure}</Verbatim>
        </Fold>
      </div>
      <div className="px-1 py-1">
        <TextChanges before={text(proposed)} after={text(mended)} />
      </div>
    </section>
  );
}

function FileList({ label, some }: { label: string; some: TestFileCount["neverRan"] }): ReactNode {
  const more = some.count - some.files.length;
  return (
    some.count > 0 && (
      <Fold summary={<span className="text-muted">{label}</span>} open={some.count <= 5}>
        <Verbatim className="mt-2">{[...some.files, ...(more > 0 ? [`and ${more} more`] : [])].join("\n")}</Verbatim>
      </Fold>
    )
  );
}

export function TestFiles({ count }: { count: TestFileCount }): ReactNode {
  const summary = describeTestFiles(count, 0);
  return (
    <>
      {count.neverRan.count > 0 ? <Callout tone="warning">{summary}</Callout> : <p className="text-muted">{summary}</p>}
      <FileList label="Test files that never ran" some={count.neverRan} />
      <FileList label="Test files that may not have run" some={count.unknown} />
    </>
  );
}
