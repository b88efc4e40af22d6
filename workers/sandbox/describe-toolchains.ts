import { LRUCache } from "lru-cache";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import { PINNABLE, PRINT_VERSIONS, versionsIn } from "./drivers/match-version";
import { readWorkspaceSpec, type WorkspaceSpec } from "./setup/workspace-spec";
import { withSandbox } from "./with-sandbox";
import type { WorkspaceOptions } from "./workspace/workspace";

const PROGRAMS = [
  ...ECOSYSTEMS.flatMap(({ toolchain }) => [...toolchain.programs.map(({ name }) => name), ...toolchain.singleFiles]),
  ...["npm", "gcc", "make", "cmake", "psql", "redis-server", "chromium"],
];

/** Most programs are only looked for, since some take a second to tell their version. */
async function lookAround({ startup }: WorkspaceSpec): Promise<string[]> {
  const command = `${PRINT_VERSIONS}; for name in ${PROGRAMS.join(" ")}; do hash $name && echo "has $name"; done; true`;
  const output = String(await withSandbox(startup, (sandbox) => sandbox.capture({ command, env: startup.driver.env })));
  const versions = versionsIn(output);
  const versionOf = (name: string): string | undefined =>
    versions[PINNABLE.find(({ program }) => program === name)?.name ?? ""];
  return [...new Set(output.match(/(?<=^has ).+/gm))].map((name) => [name, versionOf(name)].filter(Boolean).join(" "));
}

const found = new LRUCache<string, string[], WorkspaceSpec>({
  max: 100,
  fetchMethod: (_key, _stale, { context }) => lookAround(context),
  ignoreFetchAbort: true,
});

/** The programs that a workspace has before set-up, such as `node 22.12.0`. */
export async function describeToolchains(options: WorkspaceOptions): Promise<string[]> {
  const spec = await readWorkspaceSpec(options);
  return found.forceFetch(spec.startup.driver.key, { context: spec });
}
