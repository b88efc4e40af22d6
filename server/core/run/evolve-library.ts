import type { Reducers, TypesOf } from "./events";
import { issueAt, must } from "./lookup";

export const libraryReducers: Reducers<TypesOf<"notes" | "lessons" | "trial" | "aside">> = {
  "notes.written": (run, { issue: key, note }) => {
    const issue = issueAt(run, key);
    issue.notes = [...(issue.notes ?? []).filter(({ role }) => role !== note.role), note];
  },
  "lessons.given": () => {},
  "trial.ended": (run, _, at) => {
    run.ended = { how: "compared", at };
  },
  "aside.ended": (run, outcome) => {
    must(run.aside, "aside").outcome = outcome;
  },
};
