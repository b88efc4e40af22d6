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
}
