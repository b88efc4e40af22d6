import { useEffect, useEffectEvent, useState } from "react";
import { leaveIfSignedOut, trpc, trpcClient } from "@/app/_lib/trpc";
import { usePageVisible } from "@/app/_lib/use-page-visible";
import { refresher } from "./refresher";

const RETRY_MS = 2_000;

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

const refreshAll = refresher([
  { ...trpc.views.pathFilter(), predicate: ({ meta }) => !meta?.immutable },
  trpc.health.glance.pathFilter(),
  trpc.recurring.list.pathFilter(),
]);

/** Keeps a page that is about many runs up to date. */
export function useChanges(): void {
  useStream((handlers) => trpcClient.views.changes.subscribe(undefined, { ...handlers, onData: refreshAll }));
}
