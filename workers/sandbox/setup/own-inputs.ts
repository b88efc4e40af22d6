import { posix } from "node:path";
import { isManifestOrLockfile } from "@/server/core/ecosystems/manifests";
import { storedPath } from "@/workers/git/read-trees";
import { hashOf } from "../store/hash-of";
import { INSTALL_HOOKS, onlyInstalls, VIRTUAL_ENVIRONMENTS } from "./setup-command";

/** What `setup` did with the project's own files. */
interface SetupTrace {
  read: string[];
  listed: string[];
  /** See `mentionedNames`. */
  names: string[];
  /** False where the file system keeps no access times. */
  complete: boolean;
  hasInstallScripts: boolean;
  /** How the project's own packages were installed, if they were. */
  ownPackages: "link" | "copy" | null;
}

/** The files, besides manifests, that a layer may have been made from. */
export type OwnInputs = "everything" | { files: string[]; folders: string[]; names: string[]; hasOwnPackages: boolean };

/** Package managers read these for a package's description. */
const PACKAGE_DOCS =
  /(^|\/)((readme|licen[cs]e|copying|notice|authors|change(s|log)|history)(\.(md|rst|txt))?|\.git\w+)$/i;

const TESTS_EXISTENCE =
  /(\[|\btest) +(! +)?-[defhLrsx] |exists|is_?(file|dir)|\b(access|l?stat)(Sync)?\(|\$\(wildcard|^-include/im;

/**
 * The names that `setup` may have looked for. Testing whether a file exists leaves no access time, so these are all the
 * words of the command, and of each script that it read and that makes such a test.
 */
export function mentionedNames(setup: string, scripts: ReadonlyMap<string, Buffer>): string[] {
  const texts = Array.from(scripts, ([path, bytes]) => {
    const text = bytes.toString("latin1");
    const hooks = INSTALL_HOOKS.find(({ manifest }) => manifest === posix.basename(path));
    return hooks ? (text.match(hooks.pattern) ?? []).join("\n") : text;
  }).filter((text) => TESTS_EXISTENCE.test(text));
  if (!onlyInstalls(setup) || TESTS_EXISTENCE.test(setup)) texts.push(storedPath(setup));
  return [...new Set(texts.flatMap((text) => text.match(/[\w.@+\x80-\xff-]+/g) ?? []))].sort();
}

export function ownInputs(trace: SetupTrace, setup: string): OwnInputs {
  const isPlain = onlyInstalls(setup);
  if (!trace.complete && (!isPlain || trace.hasInstallScripts || trace.ownPackages === "copy")) return "everything";
  const isOnlyConsulted = (path: string): boolean =>
    PACKAGE_DOCS.test(path) ||
    VIRTUAL_ENVIRONMENTS.some(
      ({ metadata, code }) => metadata.test(path) || (trace.ownPackages === "link" && code.test(path)),
    );
  const files = trace.read.filter((path) => !isManifestOrLockfile(path) && !(isPlain && isOnlyConsulted(path)));
  // Package managers list folders in search of manifests. A listing counts where it led to a file being read.
  const searched = foldersOf(trace.read).add(".");
  const leadToFiles = foldersOf(files);
  const folders = trace.listed.filter((folder) =>
    isPlain ? leadToFiles.has(folder) && folder !== "." : leadToFiles.has(folder) || !searched.has(folder),
  );
  return { files, folders, names: trace.names, hasOwnPackages: trace.ownPackages !== null };
}

/** Equal for two commits when `setup` could not tell them apart. `files` gives each path's blob. */
export function digestOf(inputs: OwnInputs, files: Map<string, string>): string {
  if (inputs === "everything") return hashOf([...files]);
  const folders = new Set(inputs.folders);
  const names = new Set(inputs.names);
  const entries = folders.size || names.size ? [...files.keys(), ...foldersOf([...files.keys()])] : [];
  return hashOf([
    inputs.files.map((path) => files.get(path)),
    entries.filter((path) => folders.has(posix.dirname(path)) || names.has(posix.basename(path))).sort(),
    inputs.hasOwnPackages && VIRTUAL_ENVIRONMENTS.map(({ linkedFiles }) => linkedFiles(files)),
  ]);
}

function foldersOf(paths: string[]): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  return folders;
}
