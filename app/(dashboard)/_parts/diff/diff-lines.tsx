import { MessageSquarePlus } from "lucide-react";
import { Fragment, type ReactNode, useMemo, useState } from "react";
import { cn } from "@/app/_lib/cn";
import { Button } from "@/app/_ui/button";
import { diffLines } from "./highlight";

const PAGE = 1_500;
const TINTS: Record<string, string> = { "+": "bg-success/8", "-": "bg-danger/8", "@": "bg-subtle" };
const NUMBER = "w-10 shrink-0 select-none pr-2 text-right text-muted";

/** Something to show under a line of a file as it is after the change. */
export interface DiffNote {
  key: string;
  file?: string;
  line?: number;
  node: ReactNode;
}

function Notes({ notes }: { notes: DiffNote[] }): ReactNode {
  return notes.map(({ key, node }) => (
    <div key={key} className="m-2 max-w-2xl rounded-lg border bg-raised font-sans text-sm shadow-xs">
      {node}
    </div>
  ));
}

interface LinesProps {
  path: string;
  patch: string;
  notes: DiffNote[];
  onComment?: (place: { file: string; line: number }) => void;
}

export function DiffLines({ path, patch, notes, onComment }: LinesProps): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  const all = useMemo(() => diffLines({ patch, path }), [patch, path]);
  const lines = all.slice(0, limit);
  return (
    <div className="font-mono text-xs leading-5">
      <Notes notes={notes.filter(({ line }) => !lines.some(({ after }) => after === line))} />
      {lines.map(({ sign, before, after, spans }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the lines of a patch never move
        <Fragment key={index}>
          <div className={cn("group flex", TINTS[sign])}>
            <span className={cn(NUMBER, "max-sm:hidden")}>{before}</span>
            {onComment && after ? (
              <button
                type="button"
                aria-label={`Comment on line ${after} of ${path}`}
                tabIndex={sign === "+" ? 0 : -1}
                onClick={() => onComment({ file: path, line: after })}
                className={cn(NUMBER, "relative h-5 -outline-offset-2")}
              >
                {after}
                <MessageSquarePlus className="invisible absolute top-0.5 -right-3.5 bg-surface text-accent group-hover:visible" />
              </button>
            ) : (
              <span className={NUMBER}>{after}</span>
            )}
            <span className="w-5 shrink-0 select-none text-center text-muted">{sign !== "@" && sign}</span>
            <span className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap pr-3">
              {spans.map(({ text, className }, at) =>
                className ? (
                  // biome-ignore lint/suspicious/noArrayIndexKey: the spans of a line never move
                  <span key={at} className={className}>
                    {text}
                  </span>
                ) : (
                  text
                ),
              )}
            </span>
          </div>
          <Notes notes={notes.filter(({ line }) => line === after)} />
        </Fragment>
      ))}
      {all.length > limit && (
        <Button size="sm" className="m-2 font-sans" onClick={() => setLimit(limit + PAGE)}>
          Show more lines
        </Button>
      )}
    </div>
  );
}
