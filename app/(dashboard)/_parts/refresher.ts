import type { QueryFilters } from "@tanstack/react-query";
import { queryClient } from "@/app/_lib/trpc";

const REST_MS = 300;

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
