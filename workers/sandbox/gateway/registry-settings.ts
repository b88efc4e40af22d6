import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import type { RegistrySettings } from "@/server/core/ecosystems/ecosystem";
import { urlsIn } from "@/server/core/ecosystems/read-config";
import type { PrivateRegistry } from "@/server/core/settings/environment";

/** Points package managers at the registries that the host's use, and at the project's. No credential is copied. */
export function registrySettings(privateRegistries: PrivateRegistry[]): RegistrySettings & { urls: string[] } {
  const host = { env: process.env, execPath: process.execPath, read };
  const all = ECOSYSTEMS.flatMap(({ registries }) => registries.configure?.(host, privateRegistries) ?? []);
  const env = Object.fromEntries(all.flatMap((each) => Object.entries(each.env)).filter(([, value]) => value));
  const files = Object.fromEntries(all.flatMap((each) => Object.entries(each.files)));
  return { env, files, urls: [...new Set(Object.values({ ...env, ...files }).flatMap(urlsIn))] };
}

function read(...paths: (string | undefined)[]): string {
  const files = paths.flatMap((path) => path?.replace(/^~/, homedir()) ?? []).filter((path) => existsSync(path));
  return files.map((path) => readFileSync(path, "utf8")).join("\n");
}
