import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { RegistrySettings } from "@/server/core/ecosystems/ecosystem";
import type { PrivateRegistry } from "@/server/core/settings/environment";

/** Points package managers at the registries that the host's use, and at the project's. No credential is copied. */
export function registrySettings(privateRegistries: PrivateRegistry[]): RegistrySettings {
  const host = { env: process.env, execPath: process.execPath, read };
  const all = ECOSYSTEMS.flatMap(({ registries }) => registries.configure?.(host, privateRegistries) ?? []);
  return {
    urls: all.flatMap(({ urls }) => urls),
    env: Object.fromEntries(all.flatMap(({ env }) => Object.entries(env)).filter(([, value]) => value)),
    files: Object.fromEntries(all.flatMap(({ files }) => Object.entries(files))),
  };
}

function read(...paths: (string | undefined)[]): string {
  const files = paths.flatMap((path) => path?.replace(/^~/, homedir()) ?? []).filter((path) => existsSync(path));
  return files.map((path) => readFileSync(path, "utf8")).join("\n");
}
