import { isDeepStrictEqual } from "node:util";
import { isMillwrightError } from "@/server/core/errors";
import { clip, listOf } from "@/server/core/gates/judging/judge-run";
import { isSettingsFile, type RepoSettings, SETTINGS_FILE } from "@/server/core/settings/repo-settings";
import { checkBase } from "./check-base";
import type { TreeCheck } from "./check-tree";
import type { GateHost, GateResult } from "./gate-host";
import { readSettings } from "./read-settings";

/**
 * Once it has merged, a changed settings file rules every later run. So it is tried as their base would be, and the
 * result is recorded as a gate's. Nothing is checked if one of the commits in `since` has the same settings.
 */
export async function checkSettings(check: TreeCheck, since: string[]): Promise<GateResult[]> {
  const { host, commit } = check;
  const differences = await Promise.all(since.map((from) => host.repository.changes(from, commit)));
  if (!differences.every((changes) => changes.some(({ path }) => isSettingsFile(path)))) return [];

  const started = Date.now();
  const problems = await findProblems(check);
  const log = problems.join("\n\n");
  const isRed = problems.length > 0;
  const result: GateResult = {
    gate: SETTINGS_FILE,
    purpose: "gate",
    commit,
    tree: await host.repository.treeOf(commit),
    status: isRed ? "failed" : "passed",
    summary: isRed
      ? `The changed settings do not work. ${log.split("\n")[0]}`
      : "The changed settings are valid, and their own set-up and gates pass",
    failure: isRed ? clip(`The changed settings would stop every later run.\n\n${log}`, 16_000, "start") : null,
    counts: null,
    failedTests: [],
    flakyTests: [],
    lostTests: [],
    cached: false,
    durationMs: Date.now() - started,
    log,
    tests: null,
    screenshots: [],
  };
  await host.record(result);
  return [result];
}

async function findProblems(check: TreeCheck): Promise<string[]> {
  const { host, commit } = check;
  const read = await readSettings({ repository: host.repository, commit }).catch((error) => {
    if (isMillwrightError(error) && error.code === "invalid") return error.message;
    throw error;
  });
  if (typeof read === "string") return [read];
  const imagesOf = ({ image, gates }: RepoSettings): unknown[] => [image, ...gates.map((gate) => gate.image)];
  const hasNewImage = imagesOf(read.settings).some((image) => image && !imagesOf(host.settings).includes(image));
  return tryGates(check, read).catch((error) => {
    // An image that cannot be started otherwise counts as the factory's fault, and would pause the run for good.
    if (hasNewImage && isMillwrightError(error)) return [error.message];
    throw error;
  });
}

async function tryGates(
  { host, commit, alreadyRed, quarantined, onBase }: TreeCheck,
  { settings, proposed }: { settings: RepoSettings; proposed: boolean },
): Promise<string[]> {
  const isSameSandbox = isDeepStrictEqual(sandboxOf(settings), sandboxOf(host.settings));
  const gates = settings.gates.filter(
    (gate) => !isSameSandbox || !host.settings.gates.some((signed) => isDeepStrictEqual(signed, gate)),
  );
  // Set-up has to work even where no gate is left to try it.
  if (gates.length === 0 && !isSameSandbox) gates.push({ name: "set-up", run: "true" });
  const results: GateResult[] = [];
  const record: GateHost["record"] = async (result) => void results.push(result);
  const mayBeRed = (onBase?.redChecks ?? []).map(({ gate }) => gate);
  const trial = { ...host, settings: { ...settings, gates }, record };
  const found = await checkBase({ host: trial, commit, proposed, mayBeRed });
  const excused = new Set([...Object.values(alreadyRed).flat(), ...quarantined]);
  const red = results.filter(
    ({ gate, failedTests }) => Object.hasOwn(found.alreadyRed, gate) && failedTests.some((name) => !excused.has(name)),
  );
  return [
    ...found.problems.map(({ message }) => message.replace(" on the base.", " on this commit.")),
    ...red.map(({ gate, failedTests, failure }) => `Gate "${gate}" has red tests: ${listOf(failedTests)}.\n${failure}`),
  ];
}

function sandboxOf({ setup, prepare, packages, env, services, image, sandbox }: RepoSettings): unknown[] {
  return [setup, prepare, packages, env, services, image, sandbox];
}
