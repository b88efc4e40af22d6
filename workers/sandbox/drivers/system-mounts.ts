import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { ECOSYSTEMS } from "@/server/core/ecosystems";
import { homeDir, packageRoot } from "@/server/platform/paths";
import type { BubblewrapArgument } from "./launch-command";

export const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];

/** What programs need of /etc. The rest of it, where a host keeps its secrets, stays out. */
const ETC_NAMES = /^(alternatives|fonts|ld\.so\.cache|chromium.*|mime\.types|os-release|protocols|services)$/;
const ETC_PATHS = ["ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"];
const TOOLCHAIN_ETC = ECOSYSTEMS.flatMap(({ toolchain }) => toolchain.etc);

/** Some servers, such as MongoDB, stop if they cannot read how many processors there are. */
const PROCESSORS = "/sys/devices/system/cpu";

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/** The host's programs and toolchains, read-only, without the places in them that may hold credentials. */
export function systemMounts(mounts: string[], links: Record<string, string>): BubblewrapArgument[] {
  const names = [ETC_NAMES, ...TOOLCHAIN_ETC.filter((entry) => entry instanceof RegExp)];
  const paths = [...ETC_PATHS, ...TOOLCHAIN_ETC.filter((entry) => typeof entry === "string")];
  const etc = [...readdirSync("/etc").filter((name) => names.some((pattern) => pattern.test(name))), ...paths];
  const visible = [...SYSTEM_FOLDERS, ...mounts];
  // A toolchain may keep its global settings, tokens included, in `etc`.
  const masked = [homeDir(), packageRoot(), "/usr/local/etc", ...visible.map((folder) => join(folder, "etc"))]
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => visible.some((folder) => isWithin(path, folder)));
  return [
    ...SYSTEM_FOLDERS.filter((path) => existsSync(path)).flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path],
    ),
    ...etc.flatMap((name) => ["--ro-bind-try", `/etc/${name}`, `/etc/${name}`]),
    ...[...mounts, ...(existsSync(PROCESSORS) ? [PROCESSORS] : [])].flatMap((path) => [
      "--ro-bind",
      { folder: path, name: "" },
      path,
    ]),
    ...Object.entries(links).flatMap(([link, target]) => ["--symlink", target, link]),
    ...masked
      .filter((path) => !masked.some((other) => other !== path && isWithin(path, other)))
      .flatMap((path) => ["--size", "4096", "--perms", "0555", "--tmpfs", path]),
  ];
}
