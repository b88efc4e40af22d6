import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { namesWith } from "@/server/core/gates/reports/test-names";
import { type Contract, contractSchema } from "@/server/core/run/plan/contract";
import type { AttemptCheck } from "@/workers/gates/attempt";
import { checkAttempt } from "@/workers/gates/check-attempt";
import { checkBase } from "@/workers/gates/check-base";
import { checkTree } from "@/workers/gates/check-tree";
import type { GateHost, GateResult } from "@/workers/gates/gate-host";
import { readSettings } from "@/workers/gates/read-settings";
import { scanChange } from "@/workers/gates/scan-change";
import { openRepository } from "@/workers/git/open-repository";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import { commitFiles, type Files, git, makeRepo, tempDir } from "./git-fixture";

process.env.MILLWRIGHT_HOME ??= tempDir();

type More = Partial<Omit<AttemptCheck, "contract">> & { contract?: Partial<Contract> };

/** A real repository with its base checked in the real sandbox, on which changes can be judged. Needs no database. */
export async function gateProject(files: Files) {
  const dir = await makeRepo(files);
  const repository = await openRepository({ origin: dir });
  const base = (await repository.fetch()).commit as string;
  const { settings, proposed } = await readSettings({ repository, commit: base });
  const recorded: GateResult[] = [];
  const slots = new PQueue({ concurrency: availableParallelism() });
  const passes = new Map<string, string>();
  const host: GateHost = {
    repository,
    settings,
    signal: new AbortController().signal,
    open: (commit, settings) => openWorkspace({ repository, commit, sharedCommit: base, settings, access: "write" }),
    inSlot: (task) => slots.add(task),
    passes: {
      get: async (key) => JSON.parse(passes.get(key) ?? "null"),
      put: async (key, value) => void passes.set(key, JSON.stringify(value)),
    },
    record: async (result) => void recorded.push(result),
    onOutput() {},
  };
  const onBase = await checkBase({ host, commit: base, proposed });
  const baseResults = [...recorded];
  const expected = Object.fromEntries(baseResults.map(({ gate, tests }) => [gate, namesWith(tests, "passed")]));
  settings.gates = settings.gates.filter(({ name }) => !onBase.dropped.some(({ gate }) => gate === name));

  let branches = 0;
  async function commit(changed: Files): Promise<string> {
    const branch = `change-${branches++}`;
    await git(dir, "checkout", "--quiet", "-b", branch, base);
    await commitFiles(dir, changed);
    return (await repository.fetch(branch)).commit as string;
  }
  async function change(changed: Files, more: More) {
    recorded.length = 0;
    const head = await commit(changed);
    const draft = {
      key: "change",
      title: "A change",
      objective: "Change it",
      criteria: ["npm test passes"],
      claims: ["**"],
    };
    const contract = contractSchema.parse({ ...draft, ...more.contract });
    const known = { expected, onBase, alreadyRed: onBase.alreadyRed, quarantined: [], retires: contract.retires };
    return {
      host,
      base,
      commit: head,
      changes: await repository.changes(base, head),
      ...known,
      ...more,
      contract,
    };
  }
  return {
    settings,
    host,
    onBase,
    baseResults,
    expected,
    /** What the latest check recorded. */
    recorded,
    commit,
    tree: async (changed: Files, more: More = {}) => checkTree(await change(changed, more)),
    scan: async (changed: Files) => scanChange({ repository, settings, ...(await change(changed, {})) }),
    async attempt(changed: Files, more: More = {}) {
      const result = await checkAttempt(await change(changed, more));
      const red = result.gates
        .filter(({ failure }) => failure !== null)
        .map(({ lostTests }) => (lostTests.length > 0 ? "lost" : "red"));
      // In short, everything that would keep the change from being ready.
      const objections = [
        ...red,
        ...result.defects.map(({ rule }) => rule),
        ...(result.proof.red.status === "missing" ? ["no-red-test"] : []),
      ];
      return { ...result, objections: [...new Set(objections)] };
    },
  };
}

export type GateProject = Awaited<ReturnType<typeof gateProject>>;
