import Anser from "anser";
import { ChevronRight } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { cn } from "@/app/_lib/cn";
import { formatCount, formatUsd } from "@/app/_lib/format";
import { Card } from "@/app/_ui/card";
import { shortCommit } from "@/server/core/evidence/wording";

/** Output as it was, less its colour codes. */
export function Verbatim({ children, className }: { children: string; className?: string }): ReactNode {
  return (
    <pre
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className={cn(
        "wrap-anywhere max-h-72 min-w-0 overflow-y-auto whitespace-pre-wrap rounded-md border bg-subtle px-3 py-2 font-mono text-xs leading-4.5",
        className,
      )}
    >
      {Anser.ansiToText(children)}
    </pre>
  );
}

export function Code({ children }: { children: ReactNode }): ReactNode {
  return <code className="wrap-anywhere rounded bg-hover px-1 py-px font-mono text-xs">{children}</code>;
}

export function codes(items: string[] = []): ReactNode {
  return items.length > 0 && [...new Set(items)].map((item) => <Code key={item}>{item}</Code>);
}

export function Commit({ hash }: { hash: string }): ReactNode {
  return (
    <code title={hash} className="font-mono text-xs">
      {shortCommit(hash)}
    </code>
  );
}

export function spent({ tokens, costUsd }: { tokens: number; costUsd: number | null }): string {
  return `${formatCount(tokens)} tokens · ${costUsd === null ? "price unknown" : formatUsd(costUsd)}`;
}

/** For a column with room for one figure. */
export function costOrTokens({ tokens, costUsd }: { tokens: number; costUsd: number | null }): string {
  return costUsd === null ? `${formatCount(tokens)} tokens` : formatUsd(costUsd);
}

interface FactsProps {
  facts: [label: string, value: ReactNode][];
  className?: string;
}

export function Facts({ facts, className }: FactsProps): ReactNode {
  return (
    <dl className={cn("grid grid-cols-[auto_minmax(0,1fr)] gap-x-5 gap-y-1.5 empty:hidden", className)}>
      {facts.map(
        ([label, value]) =>
          value && (
            <div key={label} className="contents">
              <dt className="text-muted">{label}</dt>
              <dd className="wrap-anywhere flex min-w-0 flex-wrap items-center gap-1">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

interface FoldProps {
  summary: ReactNode;
  /** Until a person opens or closes it. */
  open?: boolean;
  className?: string;
  children: ReactNode;
}

/** Its children are rendered, and so loaded, only while it is open. */
export function Fold({ summary, open: suggested = false, className, children }: FoldProps): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? suggested;
  return (
    <div className="min-w-0">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChosen(!open)}
        className={cn("flex w-full min-w-0 items-center gap-2 text-left -outline-offset-2", className)}
      >
        <ChevronRight className={cn("size-3.5 text-muted transition-transform", open && "rotate-90")} />
        {summary}
      </button>
      {open && children}
    </div>
  );
}

export function FoldCard({ children, ...fold }: Omit<FoldProps, "className">): ReactNode {
  return (
    <Card>
      <Fold {...fold} className="h-10 px-3">
        <div className="grid grid-cols-1 gap-3 border-t p-4">{children}</div>
      </Fold>
    </Card>
  );
}

export function NewTabLink(props: ComponentProps<"a">): ReactNode {
  return <a {...props} target="_blank" rel="noreferrer" />;
}
