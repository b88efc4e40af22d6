import { seededRandom } from "../support/seeded-random";
import { CAN_MOUNT } from "../support/small-disk";
import { checkCluster } from "./check-cluster";
import { checkRequests } from "./check-requests";
import { type Broken, checkRun, readStoredRun, type StoredRun } from "./check-runs";
import { type Cluster, startCluster } from "./cluster";
import { FAULTS, type FaultKind } from "./faults";
import { type Injected, injectFaults } from "./inject-faults";
import { type ChaosModel, startChaosModel } from "./model";
import { createPerson } from "./person";
import { type Resumption, timeResumptions } from "./time-resumptions";

/** With no fault landing and the runs not over for this long, they are stuck. */
const PATIENCE_MS = 4 * 60_000;

/** Those that this user can inject. */
export const KINDS = (Object.keys(FAULTS) as FaultKind[]).filter((kind) => CAN_MOUNT || !kind.endsWith("-disk"));

export interface ChaosOptions {
  seed: number;
  count: number;
  atOnce: number;
  kinds: FaultKind[];
  apart: boolean;
  logFile: string;
  signal?: AbortSignal;
  onLanded?(fault: Injected): void;
}

export interface ChaosReport {
  faults: Injected[];
  /** The first was undisturbed. */
  runs: StoredRun[];
  requests: number;
  lateRequests: number;
  resumptions: Resumption[];
  broken: Broken[];
}

async function disturb(cluster: Cluster, model: ChaosModel, options: ChaosOptions): Promise<ChaosReport> {
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, ...(options.signal ? [options.signal] : [])]);
  const patience = setTimeout(() => over.abort("stuck"), PATIENCE_MS);
  const person = createPerson(cluster.api, signal);
  const faults: Injected[] = [];
  const broken: Broken[] = [];
  function onLanded(fault: Injected): void {
    faults.push(fault);
    patience.refresh();
    options.onLanded?.(fault);
  }

  try {
    await person.work(1, () => person.runs.size === 0);
    await Promise.all([
      injectFaults({ ...options, cluster, model, signal, onLanded, random: seededRandom(options.seed) }),
      person.work(options.atOnce, () => faults.length < options.count),
    ]);
  } catch (error) {
    if (!over.signal.aborted) throw error;
    const detail = `nothing has moved for ${PATIENCE_MS / 1000} s, after ${faults.length} faults`;
    broken.push({ invariant: "every run finishes by itself", detail });
  } finally {
    clearTimeout(patience);
    over.abort();
  }

  const runs = await Promise.all([...person.runs.values()].map(readStoredRun));
  for (const run of runs) broken.push(...(await checkRun(run, runs[0] ?? run)));
  const repeated = checkRequests(model.requests, runs, faults);
  return {
    faults,
    runs,
    requests: model.requests.length,
    lateRequests: repeated.late,
    resumptions: timeResumptions(runs, faults),
    broken: [...broken, ...repeated.broken, ...(await checkCluster(cluster))],
  };
}

/** Takes one brief through a new instance in peace, then more of the same under faults, and compares. */
export async function runChaos(options: ChaosOptions): Promise<ChaosReport> {
  const model = await startChaosModel(seededRandom(options.seed + 1));
  try {
    const cluster = await startCluster({ workers: 2, env: model.env(), logFile: options.logFile });
    return await disturb(cluster, model, options).finally(cluster.stop);
  } finally {
    await model.close();
  }
}
