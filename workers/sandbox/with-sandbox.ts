import type { SandboxLimits } from "@/server/core/settings/service";
import { removeContainers } from "./drivers/container";
import type { Disk, Driver, LayeredFolder } from "./drivers/driver";
import { SupervisorLink } from "./process/link";
import { Sandbox } from "./sandbox";
import { createLiveFolder, removeFolder } from "./store/folders";

export interface Startup {
  driver: Driver;
  limits: SandboxLimits;
}

export async function startSandbox(disk: Disk, readOnly: LayeredFolder[], startup: Startup): Promise<Sandbox> {
  return new Sandbox(await SupervisorLink.to(await disk.start(readOnly)), startup.limits);
}

/** Removes a live folder, and all that a driver holds for it. */
export async function discard(folder: string): Promise<void> {
  await removeContainers(folder);
  await removeFolder(folder);
}

const discarding = new Set<Promise<unknown>>();

/** No work waits for the files to go. Whatever cannot be removed now is swept once this worker has ended. */
export function discardLater(folder: string): void {
  const done: Promise<unknown> = Promise.allSettled([discard(folder)]).then(() => discarding.delete(done));
  discarding.add(done);
}

export function untilDiscarded(): Promise<unknown> {
  return Promise.all(discarding);
}

/** Runs `task` in a sandbox of its own. What it leaves in the layered folders is stored in `saveAs`. */
export async function withSandbox<T>(
  {
    layers = [],
    saveAs,
    makesTools,
    ...startup
  }: Startup & { layers?: string[]; saveAs?: string; makesTools?: boolean },
  task: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const folder = createLiveFolder();
  try {
    const disk = await startup.driver.createDisk({ folder, layers, makesTools, limits: startup.limits });
    const sandbox = await startSandbox(disk, [], startup);
    const result = await task(sandbox).finally(() => sandbox.close());
    if (saveAs) await disk.save(saveAs);
    return result;
  } finally {
    discardLater(folder);
  }
}
