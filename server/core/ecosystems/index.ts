import type { Ecosystem, EnvOccasion, Variables } from "./ecosystem";
import { go } from "./go";
import { jvm } from "./jvm";
import { node } from "./node";
import { other } from "./other";
import { python } from "./python";
import { rust } from "./rust";

/** Every language. Set-up commands and gates are proposed in this order. */
export const ECOSYSTEMS: readonly Ecosystem[] = [node, python, go, rust, jvm, other];

export const INSTALL_FOLDERS = ECOSYSTEMS.flatMap(({ output }) => output.installFolders);

export function toolEnv(occasion: EnvOccasion): Variables {
  return Object.fromEntries(ECOSYSTEMS.flatMap(({ env }) => Object.entries(env[occasion])));
}
