/**
 * The scribe's job has a log of its own in the shape of a run's. So it is leased, resumed and metered as all work is,
 * and nothing that happens to it can reach the run that it reads.
 */
export interface Aside {
  runId: string;
  topic: "lessons" | "articles";
  outcome?: { problem: string | null };
}

/** A researcher's or a designer's answer. */
export interface Note {
  role: "researcher" | "designer";
  question: string;
  text: string;
}

export interface LibraryEventData {
  "notes.written": { issue: string; note: Note };
  /** `work` is the key of the work whose prompt holds them. */
  "lessons.given": { work: string; ids: string[] };
  "trial.ended": Record<never, never>;
  "aside.ended": { problem: string | null };
}
