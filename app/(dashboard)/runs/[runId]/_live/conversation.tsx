import { useInfiniteQuery } from "@tanstack/react-query";
import { ArrowDown } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useId, useState, useSyncExternalStore } from "react";
import { useStickToBottom } from "use-stick-to-bottom";
import { READ_ONCE, trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Markdown } from "@/app/_ui/markdown";
import { Loaded } from "@/app/_ui/states";
import { sideThreads } from "@/server/core/run/task";
import type { RunStep, RunUpdate, TurnPreview } from "@/server/views/live-run";
import { useRun } from "../run-context";
import { PartView } from "./turn-view";

/** After this many new turns the conversation is read afresh from its end, so that a tab left open stays small. */
const MAX_STREAMED = 300;
const MAX_UNFINISHED = 4_000;

function Turns({ runId, turns }: { runId: string; turns: TurnPreview[] }): ReactNode {
  // A model may use a call's id again, so a result belongs to the latest call with its id.
  const calls = new Map<string | undefined, string>();
  const results = new Map<string, TurnPreview>();
  const shown = turns.filter((turn) => {
    for (const [index, { type, callId }] of turn.parts.entries())
      if (type === "call") calls.set(callId, `${turn.seq}.${index}`);
    const call = turn.parts[0]?.type === "result" ? calls.get(turn.parts[0].callId) : undefined;
    if (call) results.set(call, turn);
    return !call;
  });
  return shown.flatMap(({ seq, parts }) =>
    parts.map((part, index) => {
      const key = `${seq}.${index}`;
      return <PartView key={key} runId={runId} seq={seq} index={index} part={part} result={results.get(key)} />;
    }),
  );
}

function Unfinished({ step, last }: { step: RunStep; last: TurnPreview | undefined }): ReactNode {
  const { store } = useRun();
  const text = useSyncExternalStore(store.subscribe, () => store.textsOf(step.id)[""] ?? "");
  if (step.status !== "running") return null;
  // A reply's last deltas can arrive after the reply itself.
  const fresh = text && !last?.parts.some((part) => part.type === "text" && part.text.endsWith(text));
  return (
    <div className="py-1.5">
      {fresh && <Markdown>{text.slice(-MAX_UNFINISHED)}</Markdown>}
      <span aria-hidden className="mt-1 block h-3.5 w-1.5 animate-pulse rounded-xs bg-accent" />
    </div>
  );
}

function Window({ step, onOutgrown }: { step: RunStep; onOutgrown: () => void }): ReactNode {
  const { runId, store } = useRun();
  const [streamed, setStreamed] = useState<{ turns: TurnPreview[]; outgrown: boolean }>({ turns: [], outgrown: false });
  const { scrollRef, contentRef, isAtBottom, scrollToBottom, stopScroll } = useStickToBottom({
    initial: "instant",
    resize: "instant",
  });
  const take = useEffectEvent((update: RunUpdate | null): void => {
    const own = update?.turns.filter(
      ({ thread, at }) =>
        (thread === step.thread || sideThreads(step).some((start) => thread.startsWith(start))) &&
        at >= step.requestedAt &&
        at <= (store.run?.steps[step.id]?.endedAt ?? at),
    );
    if (!update || !own || (own.length === 0 && !update.skipped)) return;
    setStreamed(({ turns, outgrown }) =>
      outgrown || update.skipped || turns.length > MAX_STREAMED
        ? { turns, outgrown: true }
        : { turns: [...turns, ...own], outgrown },
    );
  });
  // This subscribes before the first page is asked for, so that no turn falls between the page and the stream.
  useEffect(() => store.subscribe((update) => take(update)), [store]);
  const pages = useInfiniteQuery({
    queryKey: ["turns", step.id, useId()],
    queryFn: ({ pageParam }) => trpcClient.views.turns.query({ runId, step: step.id, before: pageParam }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ turns, more }) => (more ? turns[0]?.seq : undefined),
    ...READ_ONCE,
  });
  useEffect(() => {
    if (streamed.outgrown && isAtBottom) onOutgrown();
  }, [streamed.outgrown, isAtBottom, onOutgrown]);
  const read = pages.data?.pages.toReversed().flatMap((page) => page.turns) ?? [];
  const turns = [...read, ...streamed.turns.filter(({ seq }) => seq > (read.at(-1)?.seq ?? 0))];
  const showEarlier = (): void => {
    stopScroll();
    void pages.fetchNextPage();
  };
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <div
        ref={scrollRef}
        role="log"
        aria-live="off"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        className="min-h-0 flex-1 overflow-y-auto -outline-offset-2"
      >
        <div ref={contentRef} className="px-4 py-3">
          <Loaded query={pages}>
            {pages.hasNextPage && (
              <Button size="sm" className="mb-2 w-full" loading={pages.isFetchingNextPage} onClick={showEarlier}>
                Show earlier turns
              </Button>
            )}
            {turns.length === 0 && step.status !== "running" && <p className="text-muted">Nothing has been said.</p>}
            <Turns runId={runId} turns={turns} />
            <Unfinished step={step} last={turns.findLast(({ parts }) => parts[0]?.type !== "result")} />
          </Loaded>
        </div>
      </div>
      {!isAtBottom && (
        <Button
          size="sm"
          icon={ArrowDown}
          className="absolute right-4 bottom-3 shadow-pop"
          onClick={() => scrollToBottom("instant")}
        >
          Latest
        </Button>
      )}
    </div>
  );
}

export function Conversation({ step }: { step: RunStep }): ReactNode {
  const [round, setRound] = useState(0);
  return <Window key={round} step={step} onOutgrown={() => setRound(round + 1)} />;
}
