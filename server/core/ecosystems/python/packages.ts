import type { LockedPackage, PackageRules } from "../ecosystem";
import { iniSection, lastSetting, readToml, tableAt } from "../read-config";
import { dependencyTables, lockfileEntries, TOML_LOCKFILE } from "../read-packages";
import { pythonManager } from "./change-dependencies";
import { pypiIndex } from "./look-up";
import { PIP_LIST, pipList, pyproject } from "./manifest";

export const pythonPackages: PackageRules = {
  manifests: ["pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "uv.toml", "poetry.toml", "pdm.toml", PIP_LIST],
  dependenciesIn,
  formats: [pyproject, pipList],
  index: pypiIndex,
  manager: pythonManager,
  lockfiles: {
    "uv.lock": TOML_LOCKFILE,
    "poetry.lock": TOML_LOCKFILE,
    "pdm.lock": TOML_LOCKFILE,
    "Pipfile.lock": { read: readPipenvLock, mergeAs: "json" },
  },
};

function dependenciesIn(fileName: string, text: string): [string, string][] {
  if (fileName === "pyproject.toml") {
    const toml = readToml(text);
    const lists = [
      tableAt(toml, "project", "optional-dependencies"),
      tableAt(toml, "dependency-groups"),
      tableAt(toml, "tool", "pdm", "dev-dependencies"),
    ];
    const listed = [
      tableAt(toml, "project").dependencies,
      tableAt(toml, "tool", "uv")["dev-dependencies"],
      ...lists.flatMap(Object.values),
    ].flat();
    return [...requirements(listed), ...dependencyTables(tableAt(toml, "tool", "poetry"), 2)];
  }
  if (fileName === "Pipfile") {
    const { packages, "dev-packages": forDevelopment } = readToml(text);
    return dependencyTables({ dependencies: packages, "dev-dependencies": forDevelopment }, 0);
  }
  if (fileName === "setup.py") {
    const lists = [...text.matchAll(/_requires?\s*=\s*\[([^\]]*)/g)].map(([, list]) => list).join();
    return requirements([...lists.matchAll(/(["'])(.+?)\1/g)].map(([, , entry]) => entry));
  }
  if (fileName === "setup.cfg") {
    return requirements(lastSetting("install_requires", iniSection(text, "options"))?.split("\n") ?? []);
  }
  return /\.(txt|in)$/.test(fileName) ? requirements(text.split("\n")) : [];
}

function requirements(entries: unknown[]): [string, string][] {
  return entries.flatMap((entry): [string, string][] => {
    const written = typeof entry === "string" ? entry.replace(/(^|\s)(#|\\).*/, "").trim() : "";
    const name = /^(\w+\+?\w*:\/\/\S+|[A-Za-z0-9][\w.-]*)/.exec(written)?.[0];
    return name ? [[name.toLowerCase().replace(/[_.]/g, "-"), written]] : [];
  });
}

function readPipenvLock(text: string): LockedPackage[] {
  const { _meta, ...groups } = JSON.parse(text);
  return Object.values(groups)
    .flatMap(lockfileEntries)
    .map(([name, { version, ref }]) => ({ name, version, source: JSON.stringify([ref]) }));
}
