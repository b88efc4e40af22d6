import { SETTINGS_FILE } from "@/server/core/settings/repo-settings";
import {
  changeBetween,
  changedKeys,
  type EditableSettings,
  type SettingsChange,
  withChange,
} from "@/server/core/settings/settings-change";
import type { Actor } from "@/server/core/team/actor";
import { event, type RunEvent } from "../events";
import { hasMergedWork, isFinished, issueAt, issuesInOrder, must } from "../lookup";
import { refuse, refuseWhileMerging } from "../refuse";
import type { Run } from "../state";
import { contractSchema } from "./contract";

function mergedCommits(run: Run): Run["settingsCommits"] {
  return run.settingsCommits.filter(({ issue }) => hasMergedWork(issueAt(run, issue)));
}

/** What the run's branch says: the base's file, under the commits of it that have merged. */
function writtenSettings(run: Run): EditableSettings {
  const start: EditableSettings = { gates: [], ...run.survey?.inFile };
  return mergedCommits(run).reduce((settings, { change }) => withChange(settings, change), start);
}

/** What a commit would change in the file for it to say what was signed. Null where there is nothing to offer. */
export function settingsToCommit(run: Run): SettingsChange | null {
  const { signed, survey } = run;
  // A run that an earlier release began does not know what the file says.
  if (!signed || !survey?.inFile || run.ended) return null;
  if (run.settingsCommits.some(({ issue }) => !isFinished(issueAt(run, issue)))) return null;
  const written = writtenSettings(run);
  const change = changeBetween(written, signed.settings);
  // Unless the file says that there is no set-up, one is proposed again.
  const wasRemoved = !signed.settings.setup && (survey.settings.setup || survey.kept?.from.setup);
  const isSaid = survey.inFile.setup !== undefined || mergedCommits(run).length > 0;
  if (wasRemoved && !isSaid) change.setup = "";
  return changedKeys(change).length > 0 ? change : null;
}

function unusedKey({ issues, plans }: Run): string {
  const isTaken = (key: string): boolean =>
    Object.hasOwn(issues, key) || plans.some(({ draft }) => draft.issues.some((issue) => issue.key === key));
  let key = "millwright-yml";
  for (let number = 2; isTaken(key); number += 1) key = `millwright-yml-${number}`;
  return key;
}

/** Opens an issue whose first attempt the factory writes itself. It is gated, reviewed and merged like any other. */
export function commitSettings(run: Run, { by }: { by: Actor }): RunEvent[] {
  if (!run.signed) refuse("Sign the plan first. Only signed settings can be committed.");
  refuseWhileMerging(run);
  if (!must(run.survey, "survey").inFile) refuse(`This run began before the upgrade. Write ${SETTINGS_FILE} by hand.`);
  const open = run.settingsCommits.find(({ issue }) => !isFinished(issueAt(run, issue)));
  if (open) refuse(`The issue ${open.issue} is already committing ${SETTINGS_FILE}.`);
  const change = settingsToCommit(run) ?? refuse(`${SETTINGS_FILE} already says what was signed.`);
  const contract = contractSchema.parse({
    key: unusedKey(run),
    kind: "chore",
    title: `Keep the signed settings in ${SETTINGS_FILE}`,
    objective: `${by.name} asked for the settings of the signed plan to be kept in ${SETTINGS_FILE}. That is part of the job, though the brief does not say so. The file may be new.`,
    criteria: [
      `${SETTINGS_FILE} has the signed ${changedKeys(change)
        .map((key) => `\`${key}\``)
        .join(", ")}`,
      "Its other keys and their comments are as they were",
    ],
    claims: [SETTINGS_FILE, "millwright.yaml"],
  });
  // The file's gates may need what the other issues build.
  const after = issuesInOrder(run).flatMap((issue) => (isFinished(issue) ? [] : issue.contract.key));
  return [event("issue.opened", { contract, after }), event("settings.requested", { issue: contract.key, change, by })];
}

/** The change that this attempt is, if the factory writes it. Should that fail, a coder has the later attempts. */
export function settingsWrittenBy(run: Run, key: string): SettingsChange | undefined {
  const isFirst = issueAt(run, key).attempts.length === 1;
  return isFirst ? run.settingsCommits.find(({ issue }) => issue === key)?.change : undefined;
}
