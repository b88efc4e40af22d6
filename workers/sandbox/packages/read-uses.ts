import { posix } from "node:path";
import { lockedPackages } from "@/server/core/ecosystems/manifests";
import { listFirst } from "@/server/core/text/format";
import { quote } from "@/server/core/text/quote";
import { type PackageFiles, type PackageWorkspace, readExisting } from "./package-files";

const MAX_LISTED = 10;

interface PackageUse {
  /** Where it is declared, and at which versions it is locked and installed. */
  text: string;
  /** It is known not to be installed. */
  isMissing: boolean;
}

/** What the workspace has of each package. The installed version is the one that code beside `manifest` would load. */
export async function readUses(
  { sandbox, env }: PackageWorkspace,
  { index, lockfiles, declarationsOf }: PackageFiles,
  { names, manifest }: { names: string[]; manifest?: string },
): Promise<PackageUse[]> {
  const locks = Array.from(await readExisting(sandbox, lockfiles), ([path, bytes]) => ({
    path,
    packages: [...(lockedPackages(path, new TextDecoder().decode(bytes))?.values() ?? [])],
  }));
  const uses: PackageUse[] = [];
  for (const name of names) {
    const declared = declarationsOf(name);
    const places = declared.map(({ path, section, version }) =>
      `${version || "any version"} in ${path} ${section.join(".")}`.trim(),
    );
    const locked = locks.flatMap(({ path, packages }) => {
      const own = packages.filter(
        (each) => index.normalName(each.name) === index.normalName(name) && !each.version.includes("/"),
      );
      return own.length > 0
        ? `${path} lists ${listFirst(
            own.map(({ version }) => version),
            MAX_LISTED,
          )}`
        : [];
    });
    const folder = posix.dirname(manifest ?? declared[0]?.path ?? ".");
    const command = index.printInstalled && `cd ${quote(`./${folder}`)} && ${index.printInstalled(name)} 2>/dev/null`;
    const installed = command ? await sandbox.exec({ command, env, timeoutMs: 30_000 }) : null;
    const isMissing = installed !== null && installed.exitCode !== 0;
    const clauses = [
      places.length > 0 ? `declared as ${listFirst(places, MAX_LISTED)}` : "declared in no manifest",
      installed && (isMissing ? "not installed" : `installed at ${installed.output.trim().slice(0, 100)}`),
      listFirst(locked, MAX_LISTED),
    ];
    uses.push({ text: `${name} is ${clauses.filter(Boolean).join("; ")}.`, isMissing });
  }
  return uses;
}
