import { isManifest } from "@/server/core/ecosystems/manifests";
import { iniSection, readToml, tableAt } from "@/server/core/ecosystems/read-toml";
import { baseName } from "@/server/core/ecosystems/test-paths";
import { asObject, readObject } from "@/server/core/gates/commands/find-runners";
import type { EditedFile } from "./edited-file";

/** Direct dependencies that a manifest gained, each with the version as written. */
export function newDependencies(files: EditedFile[]): string[] {
  const found = files.flatMap(({ path, before, after }) => {
    if (!isManifest(path)) return [];
    const known = dependenciesIn(path, before ?? "");
    return [...dependenciesIn(path, after ?? "")].filter(([name]) => !known.has(name)).map(([, written]) => written);
  });
  return [...new Set(found)].sort();
}

function dependenciesIn(path: string, text: string): Map<string, string> {
  const name = baseName(path);
  if (name === "package.json") return new Map(tablesIn(readObject(text), 0));
  if (name === "Cargo.toml") return new Map(tablesIn(readToml(text), 2));
  if (name === "go.mod") {
    const direct = [...text.matchAll(/^(?:require |\s+)(\S+) (v\S+)\s*$/gm)];
    return new Map(direct.map(([, module = "", version]) => [module, `${module}@${version}`]));
  }
  if (name === "pyproject.toml") {
    const toml = readToml(text);
    const lists = [tableAt(toml, "project", "optional-dependencies"), tableAt(toml, "dependency-groups")];
    const listed = [tableAt(toml, "project").dependencies, ...lists.flatMap(Object.values)].flat();
    return new Map([...requirements(listed), ...tablesIn(tableAt(toml, "tool", "poetry"), 2)]);
  }
  if (name === "setup.py") {
    const lists = [...text.matchAll(/_requires?\s*=\s*\[([^\]]*)/g)].map(([, list]) => list).join();
    return new Map(requirements([...lists.matchAll(/(["'])(.+?)\1/g)].map(([, , entry]) => entry)));
  }
  if (name === "setup.cfg") {
    const list = /^install_requires\s*=(.*(?:\n[ \t]+.*)*)/m.exec(iniSection(text, "options") ?? "")?.[1];
    return new Map(requirements(list?.split("\n") ?? []));
  }
  return new Map(/\.(txt|in)$/.test(name) ? requirements(text.split("\n")) : []);
}

/** The entries of every table whose name ends in "dependencies", down to `depth` levels. */
function tablesIn(table: Record<string, unknown>, depth: number): [string, string][] {
  return Object.entries(table).flatMap(([key, value]): [string, string][] => {
    if (!/dependencies$/i.test(key) || Array.isArray(value))
      return depth > 0 ? tablesIn(asObject(value), depth - 1) : [];
    return Object.entries(asObject(value)).map(([name, spec]) => {
      const version =
        typeof spec === "string" ? spec : (asObject(spec).version ?? asObject(spec).git ?? asObject(spec).path);
      return [name, version ? `${name}@${version}` : name];
    });
  });
}

function requirements(entries: unknown[]): [string, string][] {
  return entries.flatMap((entry): [string, string][] => {
    const written = typeof entry === "string" ? entry.replace(/(^|\s)(#|\\).*/, "").trim() : "";
    const name = /^(\w+\+?\w*:\/\/\S+|[A-Za-z0-9][\w.-]*)/.exec(written)?.[0];
    return name ? [[name.toLowerCase().replace(/[_.]/g, "-"), written]] : [];
  });
}
