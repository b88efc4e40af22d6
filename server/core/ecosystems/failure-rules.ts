import type { SandboxLimits } from "@/server/core/settings/service";

/** What a command lacked, where a person can give it. */
export type Lack =
  | { kind: "allow-host"; host: string }
  /** `name` is a conda-forge package. */
  | { kind: "add-package"; name: string }
  | { kind: "set-variable"; name: string }
  | { kind: "add-service"; name: "postgres" | "redis" }
  /** `name` is the toolchain's conda-forge package. */
  | { kind: "use-toolchain"; name: string; version: string }
  /** `time` is a gate's `timeout`, or else `setupMinutes`. */
  | { kind: "raise-limit"; limit: Exclude<keyof SandboxLimits, "setupMinutes"> | "time" }
  | { kind: "add-registry"; registry: "npm" | "pypi"; url?: string; scope?: string }
  | { kind: "update-lockfile"; command: string };

export interface Diagnosis {
  /** One or two plain sentences. */
  explanation: string;
  lack?: Lack;
}

/** Something that a tool prints when it fails for a known reason. */
export interface FailureSign {
  /** Tried on the whole output, less its warnings. It has the flag `m` if it needs it, and bounded repeats. */
  pattern: RegExp;
  /** Gets the groups that matched, in order. */
  read(...groups: string[]): Diagnosis;
}

/** How to find, in all that a language's tools printed, the line that made them fail. */
export interface FailureRules {
  /** The surest come first. */
  signs: FailureSign[];
  /** A line that states an error itself, as a compiler's does. */
  errorLine: RegExp | null;
  /** A line that is printed after any failure, or that is only a warning. */
  filler: RegExp | null;
}

export function staleLockfile(file: string, command: string): Diagnosis {
  return {
    explanation: `${file} is missing, or is not in step with the dependencies that the project declares.`,
    lack: { kind: "update-lockfile", command },
  };
}

/** `wanted` is a version, or a range whose first version is allowed. */
export function wrongToolchain(title: string, name: string, wanted: string): Diagnosis {
  const version = /^[\s^~>=v]*(\d+(?:\.\d+)?)/.exec(wanted)?.[1];
  const explanation = `It needs ${title} ${wanted.trim()}, and the sandbox has another version.`;
  return version ? { explanation, lack: { kind: "use-toolchain", name, version } } : { explanation };
}

export function missingPackage(what: string, name: string | undefined): Diagnosis {
  return name
    ? { explanation: `It needs ${what}, which the sandbox lacks.`, lack: { kind: "add-package", name } }
    : {
        explanation: `It needs ${what}, which the sandbox lacks. Have \`setup\` install it, or name its conda-forge package under \`packages\`.`,
      };
}

export function missingVariable(name: string): Diagnosis {
  const service = /^(DATABASE_UR[LI]|PGHOST)$/.test(name) ? "postgres" : name === "REDIS_URL" ? "redis" : null;
  const explanation = `It needs the variable ${name}, which is not set.`;
  return service
    ? { explanation: `${explanation} The service ${service} sets it.`, lack: { kind: "add-service", name: service } }
    : { explanation, lack: { kind: "set-variable", name } };
}

export function missingDependency(name: string): Diagnosis {
  return {
    explanation: `It cannot find ${name}. Have \`setup\` install it, or \`prepare\` build it if it is the project's own.`,
  };
}

export function unknownVersion(name: string): Diagnosis {
  return { explanation: `The registry has no ${name} that fits. Check its name and version.` };
}

export const CONFLICT: Diagnosis = { explanation: "The project's dependencies ask for versions that conflict." };

export const OUT_OF_MEMORY: Diagnosis = {
  explanation: "It ran out of memory.",
  lack: { kind: "raise-limit", limit: "memoryMb" },
};
