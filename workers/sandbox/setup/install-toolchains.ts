import { LRUCache } from "lru-cache";
import { sandboxLimitsSchema } from "@/server/core/settings/service";
import { chooseOffered, describeGap, PINNABLE } from "@/server/core/toolchains/choose-version";
import { type Install, packageName, runsOnAnother } from "@/server/core/toolchains/plan-installs";
import type { Driver } from "../drivers/driver";
import { hashOf } from "../store/hash-of";
import {
  CondaFailed,
  type CondaRequest,
  canInstall,
  chosenVersion,
  installerAdvice,
  packagesLayer,
} from "./conda-layer";
import { commandEnv, type WorkspaceSpec } from "./workspace-spec";

type Installed = Awaited<ReturnType<typeof packagesLayer>> & { env: Record<string, string>; warning: string | null };

type Outcome = Installed | { warning: string | null } | { problem: string; isRequired: boolean };

const NOT_OFFERED = /no such version|Could not solve/;

/** What set-up can do without is not tried anew by every workspace that asks for the same, in as much time. */
const recentProblems = new LRUCache<string, string>({ max: 100, ttl: 300_000 });

/** The sentences for an install that needs micromamba, where there is none. */
export function withoutMicromamba({ reason, otherwise }: Install, driver: Driver): string {
  return `${reason} ${installerAdvice(driver)}, and Millwright installs it from conda-forge. ${otherwise}`;
}

/** The spec with its installs made. Its driver then lays them into every sandbox, and its key covers them. */
export async function installToolchains(spec: WorkspaceSpec, user: string): Promise<WorkspaceSpec> {
  const { installs, options, startup } = spec;
  if (installs.length === 0 || options.dependencies === false) return spec;
  // A project's limits on memory and disk are for its own commands.
  const limits = sandboxLimitsSchema.parse({ setupMinutes: startup.limits.setupMinutes });
  const request = {
    startup: { driver: startup.driver, limits },
    user,
    signal: options.signal,
    onProgress: options.onSetupOutput,
  };
  const outcomes = await Promise.all(
    installs.map(async (install): Promise<Outcome> => {
      const { reason, otherwise, isRequired } = install;
      if (!canInstall(startup.driver)) return { problem: withoutMicromamba(install, startup.driver), isRequired };
      const key = hashOf([install, limits, startup.driver.key]);
      const earlier = recentProblems.get(key);
      if (earlier && !isRequired) return { problem: earlier, isRequired };
      return installOne(install, request).catch((error) => {
        if (!(error instanceof CondaFailed)) throw error;
        const mend = NOT_OFFERED.test(error.message)
          ? "Check the name and the version on conda-forge.org."
          : "Check that the worker can reach conda.anaconda.org.";
        const problem = `${reason} It could not be installed from conda-forge. ${mend} ${otherwise}\n${error.message}`;
        recentProblems.set(key, problem);
        return { problem, isRequired };
      });
    }),
  );
  const installed = outcomes.filter((outcome): outcome is Installed => "prefix" in outcome);
  const failed = outcomes.filter((outcome) => "problem" in outcome);
  const problems = (isRequired: boolean): string[] =>
    failed.flatMap((each) => (each.isRequired === isRequired ? each.problem : []));
  const driver = withTools(startup.driver, installed);
  return {
    ...spec,
    startup: { ...startup, driver },
    env: commandEnv(driver, spec.virtualEnvironments),
    missingToolchains: problems(true),
    notInstalled: problems(false),
    warnings: [
      ...spec.warnings,
      ...outcomes.flatMap((each) => ("warning" in each && each.warning) || []),
      ...problems(false),
    ],
  };
}

async function installOne(install: Install, request: CondaRequest): Promise<Outcome> {
  const { packages, warning } =
    install.kind === "toolchain" ? await chooseToolchain(install, request) : { ...install, warning: null };
  if (packages.length === 0) return { warning };
  const linksLibraries = install.kind === "libraries";
  const withDependencies = !packages.some(runsOnAnother);
  const tools = PINNABLE.filter(({ conda }) => packages.map(packageName).includes(conda.name));
  const links = Object.fromEntries(tools.flatMap(({ conda }) => Object.entries(conda.links ?? {})));
  const layer = await packagesLayer(request, { packages, withDependencies, linksLibraries, links });
  const ofTools = tools.flatMap(({ conda }) => Object.entries(conda.env?.(layer.prefix, packages) ?? {}));
  return {
    ...layer,
    warning,
    env: { ...(linksLibraries && libraryEnv(layer.prefix)), ...Object.fromEntries(ofTools) },
  };
}

async function chooseToolchain(
  { tool, wanted, usable, reason }: Extract<Install, { kind: "toolchain" }>,
  request: CondaRequest,
): Promise<{ packages: string[]; warning: string | null }> {
  const { name } = tool.conda;
  const { pin, limits, tested, isRequired } = wanted;
  const version = await chosenVersion(request, {
    name,
    key: [usable, pin?.range, isRequired, ...[limits, tested].map((requests) => requests.map(({ range }) => range))],
    choose(offered) {
      const chosen = chooseOffered(tool, wanted, usable ? [...offered, usable] : offered);
      if (!chosen) throw new CondaFailed(`conda-forge has no such version of ${name}.`);
      return chosen;
    },
  });
  if (version === usable) return { packages: [], warning: `${reason} conda-forge has none that is nearer.` };
  const gap = describeGap(tool, wanted, version);
  return {
    packages: [`${name}==${version}`],
    warning: gap && `${gap}. The nearest on conda-forge, ${version}, is used.`,
  };
}

function libraryEnv(prefix: string): Record<string, string> {
  return {
    C_INCLUDE_PATH: `${prefix}/include`,
    CPLUS_INCLUDE_PATH: `${prefix}/include`,
    LIBRARY_PATH: `${prefix}/lib`,
    LD_RUN_PATH: `${prefix}/lib`,
    LD_LIBRARY_PATH: `${prefix}/missing-lib`,
    PKG_CONFIG_PATH: `${prefix}/lib/pkgconfig:${prefix}/share/pkgconfig`,
    CMAKE_PREFIX_PATH: prefix,
  };
}

function withTools(driver: Driver, tools: Installed[]): Driver {
  if (tools.length === 0) return driver;
  const folders = (name: string): string[] => tools.map(({ prefix }) => `${prefix}/${name}`);
  return {
    ...driver,
    key: hashOf([driver.key, tools.map(({ prefix, key }) => [prefix, key])]),
    env: {
      ...driver.env,
      ...Object.fromEntries(tools.flatMap(({ env }) => Object.entries(env))),
      PATH: [...folders("named-bin"), driver.env.PATH, ...folders("bin")].join(":"),
    },
    createDisk: (options) => driver.createDisk({ ...options, tools }),
  };
}
