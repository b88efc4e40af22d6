import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useStickToBottom } from "use-stick-to-bottom";
import { logLines } from "./log-lines";

const LINE_HEIGHT = 18;

interface LogProps {
  label: string;
  text: string;
  /** Gives lines numbers that are links. `current` is 0 for none. */
  lines?: { current: number; hrefOf: (line: number) => string };
}

/** Starts at its end, or at the linked line, and follows new output only while it is scrolled to the end. */
export function LogView({ label, text, lines: links }: LogProps): ReactNode {
  const lines = useMemo(() => logLines(text), [text]);
  const [linked] = useState(links?.current ?? 0);
  const { scrollRef, contentRef } = useStickToBottom({ initial: linked ? false : "instant", resize: "instant" });
  const rows = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scrollRef.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 20,
    paddingStart: 6,
    paddingEnd: 6,
  });
  useEffect(() => {
    if (!linked) return;
    rows.scrollToIndex(linked - 1, { align: "center" });
    scrollRef.current?.scrollIntoView({ block: "nearest" });
  }, [linked, rows, scrollRef]);
  return (
    <div
      ref={scrollRef}
      role="log"
      aria-live="off"
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      className="max-h-96 min-h-8 overflow-auto rounded-md border bg-subtle font-mono text-xs"
    >
      <div ref={contentRef} className="relative" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => (
          <div
            key={index}
            aria-current={links?.current === index + 1 || undefined}
            className="absolute flex min-w-full whitespace-pre px-3 leading-4.5 aria-[current]:bg-warning/15"
            style={{ top: start }}
          >
            {links && (
              <a
                href={links.hrefOf(index + 1)}
                aria-label={`Line ${index + 1}`}
                tabIndex={-1}
                onClick={(event) => {
                  event.preventDefault();
                  history.replaceState(null, "", event.currentTarget.href);
                }}
                className="mr-3 shrink-0 select-none text-right text-muted hover:text-fg"
                style={{ width: `${String(lines.length).length}ch` }}
              >
                {index + 1}
              </a>
            )}
            {lines[index]?.map((span, at) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: the spans of a line never move
              <span key={at} className={span.className}>
                {span.text}
              </span>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
