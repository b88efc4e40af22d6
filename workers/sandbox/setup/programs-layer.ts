import { MillwrightError, messageOf } from "@/server/core/errors";
import { EMPTY_TREE } from "@/workers/git/repository";
import { listTree } from "@/workers/sandbox/workspace/list-tree";
import { hashOf } from "../store/hash-of";
import { useLayer } from "../store/use-layer";
import { withSandbox } from "../with-sandbox";
import { failureText } from "./dependency-layer";
import { runSetup } from "./run-setup";
import { commandEnv, type WorkspaceSpec } from "./workspace-spec";

const OPTIONAL_MINUTES = 5;

/** The layers of `programs`, and of those `optionalPrograms` that can be installed. */
export async function programLayers(spec: WorkspaceSpec, user: string): Promise<string[]> {
  const { programs, optionalPrograms = [], signal } = spec.options;
  const optional = optionalPrograms.map(({ command, onFailure }) => {
    const limit = AbortSignal.timeout(OPTIONAL_MINUTES * 60_000);
    const options = { ...spec.options, signal: AbortSignal.any(signal ? [signal, limit] : [limit]) };
    return programsLayer({ ...spec, options }, command, user).catch((error) => {
      signal?.throwIfAborted();
      onFailure(limit.aborted ? `That took over ${OPTIONAL_MINUTES} minutes.` : messageOf(error));
      return null;
    });
  });
  const layers = await Promise.all([programs ? programsLayer(spec, programs, user) : null, ...optional]);
  // An overlay refuses a folder that is named twice, as when two servers come from one package.
  return [...new Set(layers.filter((layer) => layer !== null))];
}

/** The layer that one command makes. Every project shares it, so nothing of this one may take part. */
async function programsLayer(
  { options, startup, ...rest }: WorkspaceSpec,
  command: string,
  user: string,
): Promise<string> {
  const env = commandEnv(startup.driver, []);
  const settings = { ...options.settings, env: {} };
  const spec = { ...rest, startup, env, virtualEnvironments: [], options: { ...options, settings, registries: [] } };
  const build = (target: string): Promise<void> =>
    withSandbox({ ...startup, saveAs: target }, async (sandbox) => {
      const listing = await listTree(options.repository, EMPTY_TREE);
      const result = await runSetup({ sandbox, spec, listing, command });
      if (result.exitCode !== 0) {
        throw new MillwrightError("unavailable", `"${command}" failed:\n${failureText(result).slice(-2_000)}`);
      }
    });
  const name = `programs-${hashOf([command, startup.driver.key, process.getuid?.()])}`;
  return (await useLayer({ name, user, signal: options.signal, build })).folder;
}
