import { createServer } from "node:http";
import { finished } from "node:stream/promises";
import { ROOT } from "@/workers/sandbox/drivers/driver";
import { changeDependencies } from "@/workers/sandbox/packages/change-dependencies";
import { lookUpPackage } from "@/workers/sandbox/packages/look-up-package";
import type { Sandbox } from "@/workers/sandbox/sandbox";
import { installToolchains } from "@/workers/sandbox/setup/install-toolchains";
import { installDependencies, runSetup } from "@/workers/sandbox/setup/run-setup";
import { readWorkspaceSpec, type WorkspaceSpec } from "@/workers/sandbox/setup/workspace-spec";
import { createLiveFolder } from "@/workers/sandbox/store/folders";
import { hashOf } from "@/workers/sandbox/store/hash-of";
import { discardLater } from "@/workers/sandbox/with-sandbox";
import { createSnapshots } from "./checkout";
import { fillWorkspace } from "./fill-workspace";
import { findLeftOut, placeFile } from "./place-file";
import type { Terminal, Workspace, WorkspaceOptions } from "./workspace";

/** Throws `unavailable` if no sandbox can start. */
export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const { signal } = options;
  signal?.throwIfAborted();
  const planned = await readWorkspaceSpec(options);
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
  /** After an abort, a task rejects with the abort's reason and not with the error that the abort caused. */
  const guarded = <T>(task: Promise<T>): Promise<T> => task.finally(() => signal?.throwIfAborted());

  const filling = installToolchains(planned, folder).then(async (spec) => {
    options.onToolchains?.(spec.missingToolchains.length === 0);
    const onStart = (started: Sandbox): void => {
      current = started;
    };
    return { spec, ...(await fillWorkspace(spec, folder, onStart)) };
  });
  const { spec, sandbox, env, setupFailure, warnings, rewritten, filesInSubmodules } = await guarded(filling).catch(
    async (error) => {
      await close();
      throw error;
    },
  );
  signal?.removeEventListener("abort", stop);
  signal?.addEventListener("abort", close);

  const { listing } = spec;
  const { regenerated = rewritten } = options;
  let { claims = [] } = options;
  const stale = rewritten.filter((path) => !regenerated.includes(path));
  const { snapshot, changes } = createSnapshots(sandbox, { listing, claims: () => claims, stale });
  return {
    root: ROOT,
    environmentKey: environmentKey(spec),
    setupFailure,
    warnings,
    exec: (command) => guarded(sandbox.exec({ ...command, env: { ...env, ...command.env } })),
    spawn: (command) => sandbox.spawn({ ...command, env: { ...env, ...command.env } }, "apart"),
    readFile: (path, maxBytes) => guarded(sandbox.readFile(path, maxBytes)),
    writeFile: (path, content) => guarded(sandbox.writeFile(path, content)),
    place: (given) => guarded(placeFile(sandbox, { listing, claims, given })),
    leftOut: (paths) => guarded(findLeftOut(sandbox, { listing, claims, paths })),
    setClaims(latest) {
      claims = latest;
    },
    filesInSubmodules: () => guarded(filesInSubmodules()),
    snapshot: (how) => guarded(snapshot(how)),
    changes: () => guarded(changes()),
    installDependencies: () => guarded(installDependencies(sandbox, spec)),
    execAsSetup: (command) => guarded(runSetup({ sandbox, spec, listing, ...command })),
    changeDependencies: (request) =>
      guarded(changeDependencies({ sandbox, spec, env }, request, options.claims && claims)),
    lookUpPackage: (query) => guarded(lookUpPackage({ sandbox, spec, env }, query)),
    shell: (terminal) => openShell(sandbox, env, terminal),
    connect: (port) => sandbox.connect(port),
    async serve(handler) {
      const listener = await sandbox.listen(createServer(handler));
      return { url: `http://127.0.0.1:${listener.port}`, close: listener.close };
    },
    close,
  };
}

/** `script` makes a terminal inside the sandbox, so the person's own is never handed to it. */
async function openShell(sandbox: Sandbox, env: Record<string, string>, terminal: Terminal): Promise<number> {
  const { input, output, columns, rows } = terminal;
  const command = `exec script -qefc 'stty cols ${Math.trunc(columns)} rows ${Math.trunc(rows)}; exec bash --norc -i' /dev/null`;
  const channel = sandbox.spawn({ command, env: { ...env, TERM: "xterm-256color", PS1: "sandbox:\\w\\$ " } }, "joined");
  input.pipe(channel).pipe(output, { end: false });
  await finished(channel, { writable: false }).finally(() => input.unpipe(channel));
  return Number.parseInt(channel.result ?? "1", 10);
}

function environmentKey({ options, startup, listing }: WorkspaceSpec): string {
  const { settings, secrets = {}, references = [], registries = [], dependencies = true } = options;
  const { setup, prepare, env, services } = settings;
  return hashOf([
    [startup.driver.key, dependencies, setup, prepare, env, services, secrets],
    references.map(({ name, commit }) => [name, commit]),
    registries.map(({ url }) => url),
    ...(listing.external ? [listing.external.key] : []),
  ]);
}
