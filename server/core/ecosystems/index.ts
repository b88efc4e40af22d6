import type { Ecosystem, EnvOccasion, Variables } from "./ecosystem";
import { go } from "./go";
import { jvm } from "./jvm";
import { native } from "./native";
import { node } from "./node";
import { other } from "./other";
import type { Patterns } from "./patterns";
import { python } from "./python";
import { rust } from "./rust";

/** A gate follows the scripts of one manifest, and only Node's manifests hold scripts. */
export * as packageScripts from "./node/package-scripts";

/** Every language. Set-up commands and gates are proposed in this order. */
export const ECOSYSTEMS: readonly Ecosystem[] = [node, python, go, rust, jvm, native, other];

export const INSTALL_FOLDERS = ECOSYSTEMS.flatMap(({ output }) => output.installFolders);
export const TOOLS = ECOSYSTEMS.map(({ tools }) => tools);
export const RUNNERS = TOOLS.flatMap(({ runners }) => runners);

/** Whether any ecosystem's pattern of this kind matches. */
export function looksLike(kind: keyof Patterns, text: string): boolean {
  return ECOSYSTEMS.some(({ patterns }) => patterns[kind]?.test(text));
}

export function toolEnv(occasion: EnvOccasion): Variables {
  return Object.fromEntries(ECOSYSTEMS.flatMap(({ env }) => Object.entries(env[occasion])));
}
