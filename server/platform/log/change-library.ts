import type { LibraryEvent } from "@/server/core/library/events";
import { keptUntilChanged } from "../db/kept-until-changed";
import { projectLibrary } from "../projections/project-library";
import { inStream } from "./in-stream";
import { LIBRARY_STREAM } from "./streams";
import { watchStream } from "./watch";

const kept = keptUntilChanged("library", (forget) => watchStream(LIBRARY_STREAM, forget));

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
    kept.forget,
  );
}

/** Reads what every prompt needs, which each process keeps until the library changes. */
export const keptFromLibrary = kept.get;
