import type { LibraryEvent } from "@/server/core/library/events";
import { untilClosed } from "../db/close-database";
import { projectLibrary } from "../projections/project-library";
import { inStream } from "./in-stream";
import { LIBRARY_STREAM } from "./streams";
import { watchStream } from "./watch";

function kept(): { watching?: Promise<unknown>; values: Map<string, Promise<unknown>> } {
  return untilClosed("library", () => ({ values: new Map() }));
}

function forget(): void {
  kept().values.clear();
}

/** The one way to change agents, articles and lessons. `decide` is asked under the library's lock. */
export function changeLibrary(decide: (at: number) => Promise<LibraryEvent[]>): Promise<void> {
  return inStream(
    LIBRARY_STREAM,
    async ({ at, append, write }) => {
      const events = await decide(at);
      const projectOf = ({ data }: LibraryEvent): string | undefined =>
        "projectId" in data ? data.projectId : undefined;
      write(...projectLibrary(events.flatMap((event) => append([event], projectOf(event)))));
    },
    forget,
  );
}

/** For what every prompt needs: each process keeps it until the library changes. */
export function keptFromLibrary<T>(key: string, read: () => Promise<T>): Promise<T> {
  const current = kept();
  current.watching ??= watchStream(LIBRARY_STREAM, forget).catch((error) => {
    current.watching = undefined;
    throw error;
  });
  if (!current.values.has(key)) {
    const value = current.watching.then(read);
    current.values.set(key, value);
    value.catch(() => current.values.delete(key));
  }
  return current.values.get(key) as Promise<T>;
}
