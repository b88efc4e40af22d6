import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useState } from "react";
import { plural, sentence } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Loaded } from "@/app/_ui/states";
import type { FileDiff } from "@/server/views/split-diff";
import { Fold } from "../text";
import { DiffLines, type DiffNote } from "./diff-lines";

const FILES_PER_PAGE = 100;
const FIXED = { meta: { immutable: true }, staleTime: Infinity };

interface DiffProps extends Pick<ComponentProps<typeof DiffLines>, "onComment"> {
  range: { runId: string; from: string; to: string };
  notes: DiffNote[];
}

function Counts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="shrink-0 font-mono text-xs">
      <span className="text-success">+{added}</span> <span className="text-danger">−{removed}</span>
    </span>
  );
}

function FileBody({ file: { path, patch, note }, range, ...rest }: DiffProps & { file: FileDiff }): ReactNode {
  const asked = useQuery(trpc.views.patch.queryOptions({ ...range, path }, { ...FIXED, enabled: patch === null }));
  return (
    <div className="border-t">
      {(note || patch === "") && <p className="px-3 py-2 text-muted">{note ?? "No line has changed."}</p>}
      <Loaded query={{ ...asked, data: patch ?? asked.data }}>
        {(text) => <DiffLines path={path} patch={text} {...rest} />}
      </Loaded>
    </div>
  );
}

function File({ file, ...props }: DiffProps & { file: FileDiff }): ReactNode {
  const { path, from, status, patch } = file;
  const notes = props.notes.filter((note) => note.file === path);
  const summary = (
    <>
      <span className="wrap-anywhere min-w-0 font-medium font-mono text-xs">{from ? `${from} → ${path}` : path}</span>
      {status !== "modified" && <Badge>{sentence(status)}</Badge>}
      <span className="flex-1" />
      <Counts {...file} />
    </>
  );
  return (
    <section
      aria-label={path}
      className="overflow-hidden rounded-lg border [contain-intrinsic-size:auto_20rem] [content-visibility:auto]"
    >
      <Fold
        summary={summary}
        open={notes.length > 0 || (patch !== null && !file.isLockfile)}
        className="min-h-9 bg-subtle px-3 py-1"
      >
        <FileBody file={file} {...props} notes={notes} />
      </Fold>
    </section>
  );
}

export function DiffView(props: DiffProps): ReactNode {
  const [limit, setLimit] = useState(FILES_PER_PAGE);
  return (
    <Loaded query={useQuery(trpc.views.diff.queryOptions(props.range, FIXED))}>
      {({ files, cut }) => (
        <div className="grid grid-cols-1 gap-3">
          <p className="flex items-center gap-2 text-muted">
            {plural(files.length, "file")} changed
            <Counts
              added={files.reduce((sum, { added }) => sum + added, 0)}
              removed={files.reduce((sum, { removed }) => sum + removed, 0)}
            />
          </p>
          {cut && (
            <Callout tone="warning">
              This diff is too long to show whole, and later files are missing. Read the rest with git.
            </Callout>
          )}
          {files.slice(0, limit).map((file) => (
            <File key={`${file.status} ${file.path}`} file={file} {...props} />
          ))}
          {files.length > limit && <Button onClick={() => setLimit(limit + FILES_PER_PAGE)}>Show more files</Button>}
        </div>
      )}
    </Loaded>
  );
}
