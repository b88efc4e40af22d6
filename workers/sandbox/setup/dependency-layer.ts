import { LRUCache } from "lru-cache";
import { ECOSYSTEMS, toolEnv } from "@/server/core/ecosystems";
import { isManifestOrLockfile } from "@/server/core/ecosystems/manifests";
import { fileMatcher } from "@/server/core/ecosystems/paths";
import { readablePath } from "@/workers/git/read-trees";
import { guestScript } from "@/workers/sandbox/process/guest-script";
import { checkOutCall, gitStep, packOf } from "@/workers/sandbox/workspace/checkout";
import { sendExternalFiles } from "@/workers/sandbox/workspace/external-files";
import type { TreeListing } from "@/workers/sandbox/workspace/list-tree";
import type { ExecResult } from "@/workers/sandbox/workspace/workspace";
import type { Sandbox } from "../sandbox";
import { hashOf } from "../store/hash-of";
import { type Layer, useLayer } from "../store/use-layer";
import { withSandbox } from "../with-sandbox";
import { digestOf, mentionedNames, type OwnInputs, ownInputs } from "./own-inputs";
import { runSetup, SHELL_FUNCTIONS } from "./run-setup";
import { deferredBuilds, INSTALL_HOOKS, unfrozen } from "./setup-command";
import type { WorkspaceSpec } from "./workspace-spec";

interface LayerFacts {
  inputs: OwnInputs;
  digest: string;
  warnings: string[];
}

/** Empty where there is nothing to install. */
type Dependencies = { layer?: string; warnings?: string[]; failure?: string };

const isPackaging = fileMatcher([/\.patch\b/, ...ECOSYSTEMS.flatMap(({ setup }) => setup.packaging)]);
/** What `setup` may run, as against what it builds: files in a few folders, and those of the shell and of make. */
const isScript = fileMatcher([
  /^\.?(scripts?|bin|tools|ci)\/|(^|\/)([^/.]+|[^/]+\.(sh|bash|mk))$/,
  ...ECOSYSTEMS.flatMap(({ setup }) => setup.scripts),
]);
const MAX_SCRIPTS = 200;
const OUT_OF_STEP = "setup failed until it was free to update the lockfile, which seems out of step with its manifest.";

class SetupFailed extends Error {
  readonly at = performance.now();
}

/** A failure is shared with the workspaces that were already waiting for that install, and with no later one. */
const failures = new LRUCache<string, SetupFailed>({ max: 8 });

/** The commands that fill compilers' caches in the layer, so that not every workspace has to. */
function warmUpCommands({ files }: TreeListing): string[] {
  return ECOSYSTEMS.flatMap(({ setup: { warmUp } }) =>
    warmUp && [...files.keys()].some((path) => path.endsWith(warmUp.ending)) ? warmUp.command : [],
  );
}

export function failureText({ output, stoppedBy, exitCode }: ExecResult): string {
  return [output.trimEnd(), stoppedBy].filter(Boolean).join("\n") || `It exited with ${exitCode} and printed nothing.`;
}

/**
 * The layer that `setup` makes, cached by the command, manifests, lockfiles and toolchains. Where `setup` turns out
 * to read other files of the project, a commit in which those differ gets a layer of its own, so that no workspace
 * ever holds something made from another commit's source.
 */
export async function dependencyLayer(spec: WorkspaceSpec, user: string): Promise<Dependencies> {
  const { listing, shared, options, missingToolchains } = spec;
  if (options.dependencies === false) return {};
  if (missingToolchains.length > 0) return { failure: missingToolchains.join("\n") };
  // With nothing to install, a layer still spares each workspace from filling a compiler's cache.
  const setup = options.settings.setup || (warmUpCommands(listing).length > 0 && "true");
  if (!setup) return {};
  const key = keyOf(spec, listing);
  const askedAt = performance.now();
  // A lockfile may be out of step on the shared commit, but no change may bring it out of step.
  const mayUnfreeze = async (): Promise<boolean> =>
    !shared ||
    keyOf(spec, shared) === key ||
    ((await dependencyLayer({ ...spec, listing: shared }, user)).warnings ?? []).includes(OUT_OF_STEP);
  const use = (variant: string, from: TreeListing): Promise<Layer<LayerFacts>> =>
    useLayer({
      name: `setup-${hashOf([key, variant])}`,
      user,
      signal: options.signal,
      async build(target) {
        const failure = failures.get(key + from.tree);
        if (failure && failure.at > askedAt) throw failure;
        return build(spec, from, { setup, mayUnfreeze }, target).catch((error) => {
          if (error instanceof SetupFailed) failures.set(key + from.tree, error);
          throw error;
        });
      },
    });
  const digestFor = ({ facts }: Layer<LayerFacts>): string => digestOf(facts.inputs, listing.files);
  const fits = (layer: Layer<LayerFacts>): boolean => digestFor(layer) === layer.facts.digest;
  try {
    // Where it can be, the layer that everyone shares is made from the shared commit, which no coder wrote.
    const fromShared = shared && shared.tree !== listing.tree && keyOf(spec, shared) === key;
    let layer = await use("", fromShared ? shared : listing).catch((error) => {
      if (fromShared && error instanceof SetupFailed) return use("", listing);
      throw error;
    });
    if (!fits(layer)) layer = await use(digestFor(layer), listing);
    if (!fits(layer)) layer = await use(listing.tree, listing);
    return { layer: layer.folder, warnings: layer.facts.warnings };
  } catch (error) {
    if (error instanceof SetupFailed) return { failure: error.message };
    throw error;
  }
}

function keyOf({ options, startup }: WorkspaceSpec, { repository, manifests, files, external }: TreeListing): string {
  return hashOf([
    [repository.gitDir, options.settings.setup, options.settings.env, startup.driver.key, process.getuid?.()],
    manifests.map((path) => [path, files.get(path)]),
    (options.registries ?? []).map(({ url, scope }) => [url, scope]),
    [SHELL_FUNCTIONS, guestScript("checkout.sh"), external?.key],
  ]);
}

function build(
  spec: WorkspaceSpec,
  listing: TreeListing,
  { setup, mayUnfreeze }: { setup: string; mayUnfreeze(): Promise<boolean> },
  target: string,
): Promise<LayerFacts> {
  return withSandbox({ ...spec.startup, saveAs: target }, async (sandbox) => {
    await sendExternalFiles(sandbox, listing);
    await gitStep(sandbox, `${checkOutCall(listing)}; start_trace`, await packOf(listing));
    for (const { path, text } of await deferredBuilds(listing, setup)) await sandbox.writeFile(path, text);
    const result = await runSetup({ sandbox, spec, listing, command: setup });
    if (result.exitCode !== 0) {
      const command = unfrozen(setup);
      const isWorthTrying = command !== setup && !result.stoppedBy && (await mayUnfreeze());
      const retried = isWorthTrying
        ? await runSetup({ sandbox, spec, listing, command, env: toolEnv("relocking") })
        : result;
      if (retried.exitCode !== 0) throw new SetupFailed(failureText(retried));
    }

    // `end_trace` in guest/checkout.sh explains the other letters. A lone S says that the project has install scripts.
    const markHooks = INSTALL_HOOKS.map(({ detect }) => `! ${detect} || printf 'S\\0'`);
    const marks = (await gitStep(sandbox, ["end_trace", ...markHooks].join("\n"))).toString("latin1").split("\0");
    const marked = (letter: string): string[] => marks.flatMap((mark) => (mark[0] === letter ? mark.slice(1) : []));
    const scripts = marked("R").filter(isScript).slice(0, MAX_SCRIPTS).map(readablePath);
    const trace = {
      names: mentionedNames(setup, await listing.repository.readFiles(listing.commit, scripts)),
      read: marked("R"),
      listed: marked("L"),
      complete: !marks.includes("U"),
      hasInstallScripts: marks.includes("S"),
      ownPackages: await findOwnPackages(sandbox, spec),
    };
    await gitStep(sandbox, "keep_dependencies");
    const env = { ...spec.env, ...spec.options.settings.env };
    for (const command of warmUpCommands(listing)) await sandbox.exec({ command, env, timeoutMs: 300_000 });
    const inputs = ownInputs(trace, setup);
    const warnings = [...(result.exitCode === 0 ? [] : [OUT_OF_STEP]), ...warningsFor(inputs, marked("C"))];
    return { inputs, digest: digestOf(inputs, listing.files), warnings };
  });
}

async function findOwnPackages(sandbox: Sandbox, spec: WorkspaceSpec): Promise<"link" | "copy" | null> {
  const calls = spec.virtualEnvironments.map(({ describeOwnPackages }) => describeOwnPackages);
  if (calls.length === 0) return null;
  const kinds = String(await sandbox.capture({ command: [SHELL_FUNCTIONS, ...calls].join("\n"), env: spec.env }));
  return (["copy", "link"] as const).find((kind) => kinds.includes(kind)) ?? null;
}

function warningsFor(inputs: OwnInputs, written: string[]): string[] {
  const isSource = (path: string): boolean => !isManifestOrLockfile(path) && !isPackaging(path);
  const changed = written.filter(isSource);
  const some = (paths: string[]): string =>
    paths.slice(0, 3).map(readablePath).join(", ") + (paths.length > 3 ? " and more" : "");
  const read = inputs === "everything" ? ["the project's files"] : inputs.files.filter(isSource);
  return [
    ...(read.length
      ? [`setup reads ${some(read)}, so it runs again for each change there. Builds belong in prepare.`]
      : []),
    ...(changed.length ? [`setup changes ${some(changed)}, which no workspace will see. Do that in prepare.`] : []),
  ];
}
