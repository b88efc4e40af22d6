import { toolEnv } from "@/server/core/ecosystems";
import type { LayeredFolder } from "@/workers/sandbox/drivers/driver";
import type { Sandbox } from "@/workers/sandbox/sandbox";
import { dependencyLayer, failureText } from "@/workers/sandbox/setup/dependency-layer";
import { programLayers } from "@/workers/sandbox/setup/programs-layer";
import { deferredBuilds } from "@/workers/sandbox/setup/setup-command";
import type { WorkspaceSpec } from "@/workers/sandbox/setup/workspace-spec";
import { startSandbox } from "@/workers/sandbox/with-sandbox";
import { checkOutCall, checkoutLayer, gitStep, packOf, pathsIn, stageStep } from "./checkout";
import { sendExternalFiles } from "./external-files";
import { openHistory } from "./history";
import { listTree } from "./list-tree";
import { watchSubmodules } from "./place-file";
import { serviceEnv, startServices } from "./services";
import type { Workspace } from "./workspace";

interface FilledWorkspace extends Pick<Workspace, "setupFailure" | "warnings" | "filesInSubmodules"> {
  sandbox: Sandbox;
  env: Record<string, string>;
  /** The tracked files that `prepare` changed. */
  rewritten: string[];
}

/** Takes a workspace from its spec to ready. `onStart` gets each sandbox as it starts, in order to close it. */
export async function fillWorkspace(
  spec: WorkspaceSpec,
  folder: string,
  onStart: (sandbox: Sandbox) => void,
): Promise<FilledWorkspace> {
  const { options, listing, shared, startup } = spec;
  const { settings, signal, references = [] } = options;
  const bare = options.dependencies === false;
  const services = bare ? [] : settings.services;
  // Unless they are told that it is offline, tools wait a minute or more for the network.
  const env = { ...spec.env, ...toolEnv("offline"), ...serviceEnv(services), ...settings.env, ...options.secrets };

  const request = { startup, user: folder, signal };
  // The pack is made while the sandbox starts. If that fails, the error is thrown where it is awaited.
  const pack = packOf(listing, shared, options.history?.base);
  pack.catch(() => {});
  const [history, programs, dependencies, ...checkouts] = await Promise.all([
    openHistory(options, folder),
    programLayers(spec, folder),
    dependencyLayer(spec, folder),
    ...(shared ? [checkoutLayer(shared, request)] : []),
    ...references.map(async ({ name, repository, commit }) =>
      checkoutLayer(await listTree(repository, commit), { ...request, referenceName: name }),
    ),
  ]);
  const layers = [...(dependencies.layer ? [dependencies.layer] : []), ...checkouts, ...programs];
  const disk = await startup.driver.createDisk({ folder, layers, history: history.folders, limits: startup.limits });
  const start = async (readOnly: LayeredFolder[]): Promise<Sandbox> => {
    signal?.throwIfAborted();
    const started = await startSandbox(disk, readOnly, startup);
    onStart(started);
    signal?.throwIfAborted();
    return started;
  };

  let sandbox = await start([]);
  await sendExternalFiles(sandbox, listing, shared);
  const refresh = startup.driver.copiesLayers ? ["refresh"] : [];
  await gitStep(sandbox, [checkOutCall(listing, shared, await pack), ...refresh, history.call].join("; "), await pack);
  const { claims } = options;
  if (dependencies.layer && claims) await stageStep(sandbox, "remember_named", { listing, claims });
  // Databases come before `prepare`, which may migrate them; the project's own services may need what it generates.
  const databases = services.filter((service) => typeof service === "string");
  const commands = services.filter((service) => typeof service !== "string");
  const setupProblem = dependencies.failure;
  let problem = await startServices(sandbox, databases, env);
  const prepared = bare || setupProblem || problem ? null : await prepare(sandbox, spec, env);
  problem ??= prepared?.problem ?? null;

  // A mount cannot be made read-only from inside, so that takes a second sandbox on the same files.
  if (options.access === "read-only" || references.length > 0) {
    await sandbox.close();
    sandbox = await start(options.access === "read-only" ? ["workspace", "reference"] : ["reference"]);
    problem ??= await startServices(sandbox, databases, env);
  }
  if (!setupProblem) problem ??= await startServices(sandbox, commands, env);

  const output = setupProblem ?? problem;
  return {
    sandbox,
    env,
    rewritten: prepared && !prepared.problem ? prepared.rewritten : [],
    filesInSubmodules: claims ? await watchSubmodules(sandbox, listing) : async () => [],
    setupFailure:
      output === null
        ? null
        : { step: setupProblem ? "setup" : "prepare", output: [output, ...spec.notInstalled].join("\n") },
    warnings: [...spec.warnings, ...(dependencies.warnings ?? [])],
  };
}

/** Null where there is nothing to run. */
async function prepare(
  sandbox: Sandbox,
  { options, listing }: WorkspaceSpec,
  env: Record<string, string>,
): Promise<{ problem: string | null; rewritten: string[] } | null> {
  const { settings, onSetupOutput } = options;
  const builds = settings.setup ? await deferredBuilds(listing, settings.setup) : [];
  const commands = [...builds.map(({ command }) => command), settings.prepare].filter(Boolean);
  if (commands.length === 0) return null;
  const result = await sandbox.exec({
    command: ["exec 2>&1; set -e", ...commands].join("\n"),
    env,
    timeoutMs: sandbox.limits.setupMinutes * 60_000,
    onOutput: (text) => onSetupOutput?.(text),
  });
  const rewritten = pathsIn(await stageStep(sandbox, "leave_out", { listing, claims: options.claims }));
  return { problem: result.exitCode === 0 ? null : failureText(result), rewritten };
}
