import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { Variables } from "@/server/core/ecosystems/ecosystem";
import type { PinRules } from "@/server/core/ecosystems/pin-rules";
import { describeGap, PINNABLE, serves, type WantedVersion, type WantedVersions } from "./choose-version";

const PACKAGE_OF_PROGRAM = new Map(ECOSYSTEMS.flatMap(({ toolchain }) => Object.entries(toolchain.packages)));

/** By program. One that is not complete lacks a part that projects need. */
export type InstalledVersions = Partial<Record<string, { version: string; isComplete: boolean }>>;

/** One folder of packages from conda-forge. */
export type Install = {
  /** A sentence on why it is needed. */
  reason: string;
  /** A sentence on how else to get it. */
  otherwise: string;
  /** Whether set-up fails without it. Otherwise it is tried with what the machine has. */
  isRequired: boolean;
} /** `usable` is the machine's version, which stays if conda-forge has none that is nearer. */ & (
  | { kind: "toolchain"; tool: PinRules; wanted: WantedVersion; usable: string | null }
  /** Only `libraries` are shown to compilers and to the loader. */
  | { kind: "programs" | "libraries"; packages: string[] }
);

export interface InstallPlan {
  /** In the order of the PATH. */
  installs: Install[];
  env: Variables;
  warnings: string[];
}

interface Machine {
  isImage: boolean;
  versions: InstalledVersions;
  has(program: string): boolean;
}

interface Needs {
  wanted: WantedVersions;
  programs: string[];
  /** Those of the settings. */
  packages: string[];
  /** The built-in services. Any one of a service's `servers` will do. */
  services: { name: string; servers: string[]; packages: string[] }[];
}

export function packageName(spec: string): string {
  return spec.split(/[ =<>!~]/)[0] as string;
}

/** Whether the package is installed without its dependencies, since it runs on a toolchain that is chosen by itself. */
export function runsOnAnother(spec: string): boolean {
  return PINNABLE.some(({ conda }) => conda.runsOnAnother && conda.name === packageName(spec));
}

/** What must come from conda-forge. For a machine that has all that is asked for, that is nothing. */
export function planInstalls({ wanted, programs, packages, services }: Needs, machine: Machine): InstallPlan {
  const plan: InstallPlan = { installs: [], env: {}, warnings: [] };
  const provided = new Set(packages.map(packageName));
  const byHand = machine.isImage ? "name an `image` that has it" : "install it on the worker's machine";
  // Maven and Gradle stay apart from the rest, as their packages would bring a Java that nobody chose.
  const apart = packages.filter((spec) => runsOnAnother(spec));
  for (const group of [packages.filter((spec) => !apart.includes(spec)), ...apart.map((spec) => [spec])]) {
    if (group.length === 0) continue;
    plan.installs.push({
      kind: group.some(runsOnAnother) ? "programs" : "libraries",
      packages: group.toSorted(),
      reason: `\`packages\` names ${group.join(", ")}.`,
      otherwise: `Or ${byHand}, and take it out of \`packages\`.`,
      isRequired: true,
    });
  }

  for (const tool of PINNABLE) {
    const wants = wanted[tool.program];
    if (!wants || provided.has(tool.conda.name)) continue;
    provided.add(tool.conda.name);
    for (const { substitute } of wants.limits) {
      Object.assign(plan.env, substitute?.env);
      if (substitute) plan.warnings.push(substitute.note);
    }
    const { version, isComplete } = machine.versions[tool.program] ?? {};
    const gap = describeGap(tool, wants, version);
    const reason = gap && `${gap}, and the sandbox has ${version ?? "none"}.`;
    const fits = version !== undefined && serves(tool, wants, version);
    if (fits && isComplete) plan.warnings.push(...(reason ? [reason] : []));
    else {
      plan.installs.push({
        kind: "toolchain",
        tool,
        wanted: wants,
        usable: (isComplete && version) || null,
        reason: (!fits && reason) || `The sandbox's ${tool.title} lacks ${tool.completeness?.parts}.`,
        otherwise: adviceFor(tool, wants, machine) ?? `Or ${byHand}.`,
        isRequired: wants.isRequired && !fits,
      });
    }
  }

  const add = (names: string[], reason: string): void => {
    if (names.some((name) => provided.has(packageName(name)))) return;
    for (const name of names) provided.add(packageName(name));
    plan.installs.push({ kind: "programs", packages: names, reason, otherwise: `Or ${byHand}.`, isRequired: false });
  };
  for (const { name, servers, packages: names } of services) {
    if (!servers.some(machine.has)) add(names, `The service ${name} needs ${servers[0]}, which the sandbox lacks.`);
  }
  for (const program of programs.toSorted()) {
    const name = PACKAGE_OF_PROGRAM.get(program);
    if (name && !machine.has(program)) add([name], `The project calls ${program}, which the sandbox lacks.`);
  }
  return plan;
}

function adviceFor(tool: PinRules, { pin }: WantedVersion, { isImage, versions }: Machine): string | undefined {
  if (!pin) return undefined;
  const has = versions[tool.program]?.version;
  const command = `${tool.installer} ${pin.range}`.replace("@ ", "@");
  const install = isImage ? "Or" : `Or run \`${command}\` on the worker's machine, or`;
  const settle = has ? `, or set \`env: { ${tool.variable}: "${has}" }\` there to do with this one` : "";
  return `${install} name an \`image\` that has it in millwright.yml${settle}.`;
}
