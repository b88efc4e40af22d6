import { ECOSYSTEMS } from "@/server/core/ecosystems";
import { canInstall } from "./setup/conda-layer";
import { readWorkspaceSpec } from "./setup/workspace-spec";
import type { WorkspaceOptions } from "./workspace/workspace";

const PROGRAMS = [
  ...ECOSYSTEMS.flatMap(({ toolchain }) => [...toolchain.programs.map(({ name }) => name), ...toolchain.singleFiles]),
  ...["npm", "gcc", "make", "cmake", "psql", "redis-server", "chromium"],
];

/** The programs that a workspace has before set-up, such as `node 22.12.0`. Nothing is installed for the answer. */
export async function describeToolchains(options: WorkspaceOptions): Promise<string[]> {
  const { startup, installs } = await readWorkspaceSpec(options);
  const { driver } = startup;
  const described = new Map(
    PROGRAMS.filter(driver.has).map((name) => [name, [name, driver.versions[name]?.version].join(" ").trim()]),
  );
  for (const install of canInstall(driver) ? installs : []) {
    if (install.kind !== "toolchain") for (const name of install.packages) described.set(name, name);
    else {
      const { pin, tested, limits } = install.wanted;
      const range = (pin ?? tested.at(-1) ?? limits[0])?.range;
      described.set(install.tool.program, [install.tool.program, range].join(" ").trim());
    }
  }
  return [...described.values()];
}
