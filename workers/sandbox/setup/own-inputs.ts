import { posix } from "node:path";
import { isLockfile, isManifest } from "@/server/core/ecosystems/manifests";
import { storedPath } from "@/workers/git/read-trees";
import { hashOf } from "../store/hash-of";
import { onlyInstalls } from "./read-command";

/** What `setup` did with the project's own files. */
interface Trace {
  read: string[];
  listed: string[];
  /** See `mentionedNames`. */
  names: string[];
  /** False where the file system keeps no access times. */
  complete: boolean;
  hasInstallScripts: boolean;
  /** How the project's own Python packages were installed, if they were. */
  python: "link" | "copy" | null;
}

/** The project's files, besides manifests, that a layer may have been made from. */
export type OwnInputs = "everything" | { files: string[]; folders: string[]; names: string[]; pythonPackages: boolean };

/** Package managers read these for a package's description. */
const PAPERWORK =
  /(^|\/)((readme|licen[cs]e|copying|notice|authors|change(s|log)|history)(\.(md|rst|txt))?|\.git\w+|[^/]+\.egg-info\/[^/]+)$/i;

const TESTS_EXISTENCE =
  /(\[|\btest) +(! +)?-[defhLrsx] |exists|is_?(file|dir)|\b(access|l?stat)(Sync)?\(|\$\(wildcard|^-include/im;
const INSTALL_SCRIPT = /"((pre|post)?install|prepare|prepublish)"\s*:\s*"(\\.|[^"\\])*"/g;

/**
 * Looking for a file leaves no access time, least of all where it is missing. So any file or folder counts whose name
 * is a word of the command, or of a script that it read and that tests whether something exists.
 */
export function mentionedNames(setup: string, scripts: ReadonlyMap<string, Buffer>): string[] {
  const texts = Array.from(scripts, ([path, bytes]) => {
    const text = bytes.toString("latin1");
    return posix.basename(path) === "package.json" ? (text.match(INSTALL_SCRIPT) ?? []).join("\n") : text;
  }).filter((text) => TESTS_EXISTENCE.test(text));
  if (!onlyInstalls(setup) || TESTS_EXISTENCE.test(setup)) texts.push(storedPath(setup));
  return [...new Set(texts.flatMap((text) => text.match(/[\w.@+\x80-\xff-]+/g) ?? []))].sort();
}

export function ownInputs(trace: Trace, setup: string): OwnInputs {
  const isPlain = onlyInstalls(setup);
  if (!trace.complete && (!isPlain || trace.hasInstallScripts || trace.python === "copy")) return "everything";
  // Linking a package reads its code to find a version number, and keeps none of it.
  const linked = trace.python === "link" && isPlain;
  const files = trace.read.filter(
    (path) =>
      !isManifest(path) && !isLockfile(path) && !(isPlain && PAPERWORK.test(path)) && !(linked && /\.pyi?$/.test(path)),
  );
  // Package managers list folders in search of manifests. A listing counts where it led to a file being read.
  const searched = foldersOf(trace.read).add(".");
  const leadToFiles = foldersOf(files);
  const folders = trace.listed.filter((folder) =>
    isPlain ? leadToFiles.has(folder) && folder !== "." : leadToFiles.has(folder) || !searched.has(folder),
  );
  return { files, folders, names: trace.names, pythonPackages: trace.python !== null };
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
    inputs.pythonPackages && importableNames(files),
  ]);
}

/** A link covers the top-level packages, or the lone modules, that there were when it was made. */
function importableNames(files: Map<string, string>): string[] {
  const sources = [...files.keys()].filter((path) => path.endsWith(".py") && !/(^|\/)(conf)?test[^/]*/.test(path));
  const packages = sources.filter(
    (path) => path.endsWith("/__init__.py") && !files.has(posix.join(path, "../../__init__.py")),
  );
  return packages.length ? packages : sources.filter((path) => /^(src\/)?[^/]+$/.test(path));
}

function foldersOf(paths: string[]): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  return folders;
}
