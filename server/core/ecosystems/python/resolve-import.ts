import { posix } from "node:path";
import { enclosingFolders } from "../paths";

const PROJECT_FILE = /(^|\/)(pyproject\.toml|setup\.py|setup\.cfg)$/;
const MAX_PROJECTS = 200;

/** Finds the repository's file for a dotted name, as Python would with the repository's projects installed. */
export function pythonResolver(files: Set<string>): (importer: string, name: string) => string | undefined {
  const projects = [...files].filter((path) => PROJECT_FILE.test(path)).map((path) => posix.dirname(path));
  const roots = [...new Set([".", ...projects])].slice(0, MAX_PROJECTS).flatMap((root) => [root, `${root}/src`]);

  function findModule(root: string, parts: string[]): string | undefined {
    const stem = posix.join(root, ...parts);
    const modules = parts.length > 0 ? [`${stem}.py`, `${stem}.pyi`] : [];
    return [posix.join(stem, "__init__.py"), ...modules].find((path) => files.has(path));
  }

  return (importer, name) => {
    const dots = name.search(/[^.]|$/);
    const parts = name.slice(dots).split(".");
    const above = enclosingFolders(importer);
    // A package's own folder is not searched, so `import json` there never means its json.py.
    const outside = above.filter((folder) => !files.has(posix.join(folder, "__init__.py")));
    for (const root of dots > 0 ? above.slice(dots - 1, dots) : [...outside, ...roots]) {
      const owner = dots > 0 || parts.length > 1 ? findModule(root, parts.slice(0, -1)) : undefined;
      const found = findModule(root, parts) ?? owner;
      if (found) return found;
    }
    return undefined;
  };
}
