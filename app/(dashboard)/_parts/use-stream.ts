import type { QueryFilters } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { leaveIfSignedOut, queryClient, trpc, trpcClient } from "@/app/_lib/trpc";
import { usePageVisible } from "@/app/_lib/use-page-visible";

const RETRY_MS = 2_000;
const REST_MS = 300;

interface Handlers {
  onError: (error: unknown) => void;
  onConnectionStateChange: (connection: { state: string; error: unknown }) => void;
}

/** Keeps a subscription open while the page is visible, and says whether it is cut off. */
export function useStream(subscribe: (handlers: Handlers) => { unsubscribe: () => void }): boolean {
  const visible = usePageVisible();
  const [cutOff, setCutOff] = useState(false);
  const open = useEffectEvent(subscribe);
  useEffect(() => {
    if (!visible) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const handlers: Handlers = {
      // A browser gives up for good on an error page, such as a proxy's during a restart.
      onError(error) {
        leaveIfSignedOut(error);
        setCutOff(true);
        timer = setTimeout(() => {
          subscription = open(handlers);
        }, RETRY_MS);
      },
      onConnectionStateChange({ state, error }) {
        if (state === "pending" || error) setCutOff(state !== "pending");
      },
    };
    let subscription = open(handlers);
    return () => {
      clearTimeout(timer);
      subscription.unsubscribe();
    };
  }, [visible]);
  return cutOff;
}

/** Reads queries again at once, then no faster than they answer, and always once more after the last call. */
export function refresher(filters: QueryFilters[]): () => Promise<void> {
  let busy = false;
  let due = false;
  return async () => {
    due = true;
    if (busy) return;
    busy = true;
    while (due) {
      // An answer that is already on its way may be from before the change.
      due = filters.some((filter) => queryClient.isFetching(filter) > 0);
      await Promise.all(filters.map((filter) => queryClient.invalidateQueries(filter, { cancelRefetch: false })));
      await new Promise((resolve) => setTimeout(resolve, REST_MS));
    }
    busy = false;
  };
}

const refreshAll = refresher([
  { ...trpc.views.pathFilter(), predicate: ({ meta }) => !meta?.immutable },
  trpc.health.glance.pathFilter(),
  trpc.recurring.list.pathFilter(),
]);

/** Keeps a page that is about many runs up to date. */
export function useChanges(): void {
  useStream((handlers) => trpcClient.views.changes.subscribe(undefined, { ...handlers, onData: refreshAll }));
}
