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
import { findImage } from "./find-image";
import { DESCRIBE_IMAGE, readImageReport } from "./print-versions";

const NEEDED = "for program in git tar; do hash $program || exit; done";

export class NoSandboxError extends MillwrightError {
  constructor(problem: string, fix: string) {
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
    throw explainBubblewrap(messageOf(error).replace("The sandbox stopped. ", ""));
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

function explainBubblewrap(reason: string): NoSandboxError {
  const problem = (detail: string): string =>
    `No sandbox can start: bubblewrap ${detail}, and no container engine was found.`;
  if (process.platform !== "linux") return new NoSandboxError(problem("needs Linux"), GET_AN_ENGINE);
  const otherwise = "Or start Docker or Podman.";
  if (/ENOENT|Unknown option/.test(reason)) {
    const fix = `Install it: sudo apt-get install bubblewrap (or dnf, or pacman). ${otherwise}`;
    return new NoSandboxError(problem("0.8 or newer is not installed"), fix);
  }
  const fix = /namespace|uid map|RTM_NEWADDR/.test(reason)
    ? "Allow unprivileged user namespaces; on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0."
    : "Check that bash, perl, git, tar and setpriv are installed under /usr.";
  return new NoSandboxError(problem(`failed (${reason})`), `${fix} ${otherwise}`);
}
