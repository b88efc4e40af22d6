import { ECOSYSTEMS, toolEnv } from "@/server/core/ecosystems";
import type { VirtualEnvironment } from "@/server/core/ecosystems/ecosystem";
import { sandboxLimitsSchema } from "@/server/core/settings/service";
import type { WantedVersions } from "@/server/core/toolchains/choose-version";
import { type Install, planInstalls } from "@/server/core/toolchains/plan-installs";
import { chooseDriver } from "@/workers/sandbox/drivers/choose-driver";
import { type Driver, HOME } from "@/workers/sandbox/drivers/driver";
import { findEngine } from "@/workers/sandbox/drivers/engine";
import type { Startup } from "@/workers/sandbox/with-sandbox";
import { listWorkspaceTrees } from "@/workers/sandbox/workspace/external-files";
import type { TreeListing } from "@/workers/sandbox/workspace/list-tree";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { hashOf } from "../store/hash-of";
import { builtInServices } from "../workspace/built-in-services";
import { readDevcontainerImage, readToolchainNeeds } from "./read-toolchain-needs";
import { VIRTUAL_ENVIRONMENTS } from "./setup-command";

const BIN_FOLDERS = new Set([...ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.binFolders), ".local/bin"]);

/** All that is decided about a workspace before any sandbox starts. */
export interface WorkspaceSpec {
  options: WorkspaceOptions;
  listing: TreeListing;
  shared: TreeListing | undefined;
  startup: Startup;
  /** For every command. The repository's own variables go on top. */
  env: Record<string, string>;
  virtualEnvironments: VirtualEnvironment[];
  /** What the driver lacks. `installToolchains` gets it, and fills in the next two. */
  installs: Install[];
  /** Why set-up cannot start. */
  missingToolchains: string[];
  /** What set-up goes on without, and so may fail for. */
  notInstalled: string[];
  warnings: string[];
}

export async function readWorkspaceSpec(options: WorkspaceOptions): Promise<WorkspaceSpec> {
  const { settings } = options;
  const { listing, shared } = await listWorkspaceTrees(options);
  const { wanted, programs } = await readToolchainNeeds(listing, settings);
  const warnings = [...(listing.external?.warnings ?? [])];
  let image = options.image ?? settings.image;
  // It is read from the shared commit, so that a coder cannot choose the image that its own work is judged in.
  const suggested = image ? undefined : await readDevcontainerImage(shared ?? listing);
  if (suggested && process.env.MILLWRIGHT_SANDBOX !== "bubblewrap" && findEngine()) image = suggested;
  else if (suggested) {
    warnings.push(
      `The devcontainer's image ${suggested} needs Docker or Podman, so this machine's toolchains are used.`,
    );
  }
  const machine = await chooseDriver({ image, wanted });
  const plan = planInstalls(
    {
      wanted: image ? withoutTested(wanted) : wanted,
      programs,
      packages: settings.packages ?? [],
      services: builtInServices(settings.services),
    },
    { ...machine, isImage: machine.name === "container" },
  );
  const key = Object.keys(plan.env).length > 0 ? hashOf([machine.key, plan.env]) : machine.key;
  const driver = { ...machine, key, env: { ...machine.env, ...plan.env } };

  const { setup } = settings;
  const virtualEnvironments = VIRTUAL_ENVIRONMENTS.filter(
    ({ isNeeded }) => setup && isNeeded(setup, listing.manifests),
  );
  const env = commandEnv(driver, virtualEnvironments);
  const startup = { driver, limits: sandboxLimitsSchema.parse(settings.sandbox ?? {}) };
  warnings.push(...plan.warnings);
  return {
    options,
    listing,
    shared,
    startup,
    env,
    virtualEnvironments,
    installs: plan.installs,
    missingToolchains: [],
    notInstalled: [],
    warnings,
  };
}

/** Whoever names an image has chosen its versions, which counts for more than CI's. */
function withoutTested(wanted: WantedVersions): WantedVersions {
  return Object.fromEntries(
    Object.entries(wanted).map(([program, each]) => [program, each && { ...each, tested: [] }]),
  );
}

export function commandEnv(driver: Driver, virtualEnvironments: VirtualEnvironment[]): Record<string, string> {
  return {
    ...driver.env,
    PATH: [...Array.from(BIN_FOLDERS, (folder) => `${HOME}/${folder}`), driver.env.PATH].join(":"),
    CI: "true",
    LANG: "C.UTF-8",
    SHELL: "/bin/bash",
    TERM: "dumb",
    ...toolEnv("always"),
    ...Object.fromEntries(virtualEnvironments.flatMap(({ env }) => Object.entries(env))),
  };
}
