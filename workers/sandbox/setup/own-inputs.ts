import { posix } from "node:path";
import { isLockfile, isManifest } from "@/server/core/manifests";
import { hashOf } from "../store/hash-of";

/** What `setup` did with the project's own files. */
interface Trace {
  read: string[];
  listed: string[];
  /** False where the file system keeps no access times. */
  complete: boolean;
  hasInstallScripts: boolean;
  /** How the project's own Python packages were installed, if they were. */
  python: "link" | "copy" | null;
}

/** The project's files, besides manifests, that a layer may have been made from. */
export type OwnInputs = "everything" | { files: string[]; folders: string[]; pythonPackages: boolean };

/** Package managers read these for a package's description. */
const PAPERWORK =
  /(^|\/)((readme|licen[cs]e|copying|notice|authors|change(s|log)|history)(\.(md|rst|txt))?|\.git\w+|[^/]+\.egg-info\/[^/]+)$/i;

export function ownInputs(trace: Trace, onlyInstalls: boolean): OwnInputs {
  if (!trace.complete && (!onlyInstalls || trace.hasInstallScripts || trace.python === "copy")) return "everything";
  // Linking a package reads its code to find a version number, and keeps none of it.
  const linked = trace.python === "link" && onlyInstalls;
  const files = trace.read.filter(
    (path) =>
      !isManifest(path) &&
      !isLockfile(path) &&
      !(onlyInstalls && PAPERWORK.test(path)) &&
      !(linked && /\.pyi?$/.test(path)),
  );
  // Package managers list folders in search of manifests. A listing counts where it led to a file being read.
  const searched = foldersOf(trace.read).add(".");
  const leadToFiles = foldersOf(files);
  const folders = trace.listed.filter((folder) =>
    onlyInstalls ? leadToFiles.has(folder) && folder !== "." : leadToFiles.has(folder) || !searched.has(folder),
  );
  return { files, folders, pythonPackages: trace.python !== null };
}

/** Equal for two commits when `setup` could not tell them apart. `files` gives each path's blob. */
export function digestOf(inputs: OwnInputs, files: Map<string, string>): string {
  if (inputs === "everything") return hashOf([...files]);
  const folders = new Set(inputs.folders);
  const entries = folders.size ? [...files.keys(), ...foldersOf([...files.keys()])] : [];
  return hashOf([
    inputs.files.map((path) => files.get(path)),
    entries.filter((path) => folders.has(posix.dirname(path))).sort(),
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
