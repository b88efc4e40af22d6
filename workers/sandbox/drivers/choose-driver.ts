import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { sandboxLimitsSchema } from "@/server/core/settings/service";
import type { WantedVersions } from "@/server/core/toolchains/choose-version";
import { createLiveFolder } from "@/workers/sandbox/store/folders";
import { discardLater, withSandbox } from "@/workers/sandbox/with-sandbox";
import { bubblewrapDriver } from "./bubblewrap";
import { containerDriver } from "./container";
import type { Driver } from "./driver";
import { findEngine, GET_AN_ENGINE } from "./engine";
import { explainBubblewrap } from "./explain-bubblewrap";
import { findImage } from "./find-image";
import { DESCRIBE_IMAGE, readImageReport } from "./print-versions";

const NEEDED = "for program in git tar; do hash $program || exit; done";

export class NoSandboxError extends MillwrightError {
  /** `command` is the one that the fix names, if it can be run as it is. */
  constructor(
    problem: string,
    fix: string,
    readonly command?: string,
  ) {
    super("unavailable", `${problem} ${fix}`);
  }
}

/** Bubblewrap where it runs and no image is named; otherwise a container. */
export async function chooseDriver(request: { image?: string; wanted?: WantedVersions }): Promise<Driver> {
  const { image, wanted = {} } = request;
  const forced = process.env.MILLWRIGHT_SANDBOX || undefined;
  if (forced && forced !== "bubblewrap" && forced !== "container") {
    throw new NoSandboxError(`MILLWRIGHT_SANDBOX is "${forced}".`, "Set it to bubblewrap or container, or unset it.");
  }
  if (image || forced === "container") {
    const socket = findEngine();
    if (socket) return inContainer(socket, image);
    const problem = `No sandbox can start: ${image ? `the image ${image}` : "MILLWRIGHT_SANDBOX"} needs a container engine.`;
    throw new NoSandboxError(problem, GET_AN_ENGINE);
  }
  try {
    const copiesLayers = await remembered(`bubblewrap ${process.env.PATH}`, bubblewrapCopiesLayers);
    return await bubblewrapDriver(wanted, copiesLayers);
  } catch (error) {
    const socket = forced ? undefined : findEngine();
    if (socket) return inContainer(socket, undefined);
    const { detail, fix, command } = explainBubblewrap(messageOf(error).replace("The sandbox stopped. ", ""));
    const problem = `No sandbox can start: bubblewrap ${detail}${forced ? "" : ", and no container engine was found"}.`;
    throw new NoSandboxError(problem, fix, command);
  }
}

const trials = new LRUCache<string, NonNullable<unknown>, () => Promise<NonNullable<unknown>>>({
  max: 1_000,
  fetchMethod: (_key, _stale, { context: trial }) => trial(),
});

/** Keeps a success for the life of the process. With `forceRefresh`, only a trial that is still under way is shared. */
function remembered<T extends NonNullable<unknown>>(
  key: string,
  trial: () => Promise<T>,
  { forceRefresh = false } = {},
): Promise<T> {
  return trials.forceFetch(key, { context: trial, forceRefresh }) as Promise<T>;
}

async function tryCommand(driver: Driver, command: string, layers: string[] = []): Promise<string> {
  const startup = { driver, limits: sandboxLimitsSchema.parse({}), layers };
  return String(await withSandbox(startup, (sandbox) => sandbox.capture({ command })));
}

async function bubblewrapCopiesLayers(): Promise<boolean> {
  if (process.platform !== "linux") throw new Error("it needs Linux");
  const layer = createLiveFolder();
  mkdirSync(join(layer, "workspace"));
  chmodSync(join(layer, "workspace"), 0o755);
  try {
    await tryCommand(await bubblewrapDriver({}, false), `${NEEDED}; touch written`, [layer]);
    return false;
  } catch {
    await tryCommand(await bubblewrapDriver({}, true), NEEDED);
    return true;
  } finally {
    discardLater(layer);
  }
}

async function inContainer(socket: string, named: string | undefined): Promise<Driver> {
  const name = named ?? (process.env.MILLWRIGHT_IMAGE || undefined);
  // The engine is asked each time, since a name can come to mean a newer image.
  const image = await remembered(`image ${socket} ${name}`, () => findImage(socket, name), { forceRefresh: true });
  return remembered(`${socket} ${image.Id}`, async () => {
    const driver = containerDriver(socket, image);
    const report = await tryCommand(driver, `${NEEDED}; ${DESCRIBE_IMAGE}`).catch((error) => {
      const problem = `No sandbox can start in ${name ?? "the base image"}: ${messageOf(error)}`;
      throw new NoSandboxError(problem, "Use an image that has bash, perl, git and tar.");
    });
    return { ...driver, ...readImageReport(report) };
  });
}
