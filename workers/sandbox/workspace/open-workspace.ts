import { createServer } from "node:http";
import { ROOT } from "@/workers/sandbox/drivers/driver";
import type { Sandbox } from "@/workers/sandbox/sandbox";
import { installDependencies } from "@/workers/sandbox/setup/install-dependencies";
import { type Recipe, readRecipe } from "@/workers/sandbox/setup/read-recipe";
import { createLiveFolder } from "@/workers/sandbox/store/folders";
import { hashOf } from "@/workers/sandbox/store/hash-of";
import { discardLater } from "@/workers/sandbox/with-sandbox";
import { createSnapshots } from "./checkout";
import { fillWorkspace } from "./fill-workspace";
import { openShell } from "./open-shell";
import { findLeftOut, placeFile } from "./place-file";
import type { Workspace, WorkspaceOptions } from "./workspace";

/** Throws `unavailable` if no sandbox can start. */
export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const { signal } = options;
  signal?.throwIfAborted();
  const recipe = await readRecipe(options);
  const folder = createLiveFolder();
  let current: Sandbox | undefined;
  const stop = async (): Promise<void> => current?.close();
  signal?.addEventListener("abort", stop);
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    signal?.removeEventListener("abort", stop);
    signal?.removeEventListener("abort", close);
    closing ??= stop().then(() => discardLater(folder));
    return closing;
  };
  /** What an abort breaks fails with the abort's reason. */
  const guarded = <T>(task: Promise<T>): Promise<T> => task.finally(() => signal?.throwIfAborted());

  const filling = fillWorkspace(recipe, folder, (started) => {
    current = started;
  });
  const { sandbox, env, setupFailure, warnings, rewritten, filesInSubmodules } = await guarded(filling).catch(
    async (error) => {
      await close();
      throw error;
    },
  );
  signal?.removeEventListener("abort", stop);
  signal?.addEventListener("abort", close);

  const { listing } = recipe;
  const { regenerated = rewritten } = options;
  let { claims = [] } = options;
  const stale = rewritten.filter((path) => !regenerated.includes(path));
  const { snapshot, changes } = createSnapshots(sandbox, { listing, claims: () => claims, stale });
  return {
    root: ROOT,
    environmentKey: environmentKey(recipe),
    setupFailure,
    warnings,
    exec: (command) => guarded(sandbox.exec({ ...command, env: { ...env, ...command.env } })),
    readFile: (path, maxBytes) => guarded(sandbox.readFile(path, maxBytes)),
    writeFile: (path, content) => guarded(sandbox.writeFile(path, content)),
    place: (given) => guarded(placeFile(sandbox, { listing, claims, given })),
    leftOut: (paths) => guarded(findLeftOut(sandbox, { listing, claims, paths })),
    setClaims(latest) {
      claims = latest;
    },
    filesInSubmodules: () => guarded(filesInSubmodules()),
    snapshot: () => guarded(snapshot()),
    changes: () => guarded(changes()),
    installDependencies: () => guarded(installDependencies(sandbox, recipe)),
    shell: (terminal) => openShell(sandbox, env, terminal),
    connect: (port) => sandbox.connect(port),
    async serve(handler) {
      const listener = await sandbox.listen(createServer(handler));
      return { url: `http://127.0.0.1:${listener.port}`, close: listener.close };
    },
    close,
  };
}

function environmentKey({ options, startup }: Recipe): string {
  const { settings, secrets, references = [], registries = [], dependencies = true } = options;
  return hashOf([
    [
      startup.driver.key,
      dependencies,
      settings.setup,
      settings.prepare,
      settings.env,
      settings.services,
      secrets ?? {},
    ],
    references.map(({ name, commit }) => [name, commit]),
    registries.map(({ url }) => url),
  ]);
}
