import { diffLines } from "diff";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";

/** The whole of a text, with the lines that were added and removed. */
export function TextChanges({ before, after }: { before: string; after: string }): ReactNode {
  return diffLines(before, after).map(({ value, added, removed }, index) => {
    const Line = added ? "ins" : removed ? "del" : "div";
    return (
      <Line
        // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a difference never move
        key={index}
        className={cn(
          "flex gap-2 px-3 py-0.5 font-mono text-xs leading-5 no-underline",
          added ? "bg-success/8" : removed ? "bg-danger/8" : "text-muted",
        )}
      >
        <span aria-hidden className="w-2 shrink-0 select-none">
          {added ? "+" : removed && "−"}
        </span>
        <span className="wrap-anywhere min-w-0 whitespace-pre-wrap">{value}</span>
      </Line>
    );
  });
}
