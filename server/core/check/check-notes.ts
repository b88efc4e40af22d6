import { describeUngated } from "@/server/core/ci/ungated-check";
import { describeTestFiles } from "@/server/core/gates/reports/test-file-count";
import { listFirst, plural, shorten } from "@/server/core/text/format";
import { type Cause, describeCause } from "./cause";
import type { CheckedGate, CheckReport } from "./check-report";

/** One thing that a person should know of a check. */
export interface CheckNote {
  text: string;
  cause: Cause | null;
  /** It is a reason why the check failed. */
  isFailure: boolean;
}

export function describeGate({ summary, isTest, namedTests, status, cached }: CheckedGate): string {
  const unnamed = isTest && status === "passed" && "no named tests";
  const remarks = [namedTests > 0 ? plural(namedTests, "named test") : unnamed, cached && "an earlier pass"].filter(
    Boolean,
  );
  return remarks.length > 0 ? `${summary} (${remarks.join(", ")})` : summary;
}

function noteOn({ name, status, redTests, errors, cause }: CheckedGate, report: CheckReport): CheckNote[] {
  const note = (text: string, isFailure: boolean): CheckNote[] => [{ text, cause, isFailure }];
  if (report.problems.some(({ gate }) => gate === name)) return [];
  if (status === "dropped")
    return note(`The proposed gate "${name}" does not pass here, so runs will leave it out.`, false);
  if (status === "red") {
    const text = `Gate "${name}" has ${plural(errors ?? 0, "error")} on the base. Runs keep it, and fail it only on new ones.`;
    return note(text, !report.proposed);
  }
  if (redTests.length === 0) return [];
  const names = listFirst(
    redTests.map((each) => shorten(each, 100)),
    3,
  );
  return note(`Gate "${name}" has red tests: ${names}. A run would list them in its plan as already red.`, true);
}

/** The reasons for a failure come last, where a terminal leaves them on the screen. */
export function notesOf(report: CheckReport): CheckNote[] {
  const { gates, problems, testFiles, ungated, error } = report;
  const plain = (text: string, isFailure: boolean): CheckNote => ({ text, cause: null, isFailure });
  const notes = [
    ...(ungated.length > 0 ? [plain(describeUngated(ungated).join("\n"), false)] : []),
    ...(testFiles && testFiles.neverRan.count > 0 ? [plain(describeTestFiles(testFiles, 5), false)] : []),
    ...gates.flatMap((gate) => noteOn(gate, report)),
    ...problems.map(({ message, cause = null }) => ({
      text: cause ? message.replace(describeCause(cause), "").trim() : message,
      cause,
      isFailure: true,
    })),
    ...(error ? [plain(error, true)] : []),
  ];
  return notes.toSorted((a, b) => Number(a.isFailure) - Number(b.isFailure));
}
