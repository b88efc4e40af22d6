import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

/** The program on the PATH, or else the one in conda-forge's package of that name, installed once. */
export async function findOrInstall(name: string, version: string): Promise<string> {
  const prefix = join(tmpdir(), `millwright-${name}-${version}`);
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
  if (found) return found;
  // Locked, as two test files may ask at once.
  const install = `test -x "$0/bin/${name}" || micromamba create -y -q -p "$0" -c conda-forge ${name}=${version}`;
  await promisify(execFile)("flock", [`${prefix}.lock`, "sh", "-c", install, prefix]).catch((cause) => {
    throw new Error(`This test needs ${name} on the PATH, or micromamba to install it.`, { cause });
  });
  return join(prefix, "bin", name);
}
