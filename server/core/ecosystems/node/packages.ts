import JSON5 from "json5";
import { parseAllDocuments } from "yaml";
import type { LockedPackage, PackageRules } from "../ecosystem";
import { asObject, readObject } from "../read-config";
import { dependencyTables, type LockfileEntry, lockfileEntries } from "../read-packages";
import { nodeManager } from "./change-dependencies";
import { npmIndex } from "./look-up";
import { packageJson } from "./manifest";

export const nodePackages: PackageRules = {
  manifests: ["package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml"],
  dependenciesIn: (fileName, text) => (fileName === "package.json" ? dependencyTables(readObject(text), 0) : []),
  formats: [packageJson],
  index: npmIndex,
  manager: nodeManager,
  lockfiles: {
    "package-lock.json": { read: readNpmLock, mergeAs: "json" },
    "npm-shrinkwrap.json": { read: readNpmLock, mergeAs: "json" },
    "pnpm-lock.yaml": { read: readPnpmLock, mergeAs: null },
    "bun.lock": { read: readBunLock, mergeAs: null },
    "yarn.lock": { read: readYarnLock, mergeAs: null },
  },
};

function readNpmLock(text: string): LockedPackage[] {
  const nested = (dependencies: unknown): LockfileEntry[] =>
    lockfileEntries(dependencies).flatMap(([name, entry]) => [
      [`node_modules/${name}`, entry],
      ...nested(entry.dependencies),
    ]);
  const { packages, dependencies } = JSON.parse(text);
  // Version 1 of the format has only the nested form.
  return (packages ? lockfileEntries(packages) : nested(dependencies))
    .filter(([path]) => path.includes("node_modules/"))
    .map(([path, { version, integrity, resolved }]) => ({
      name: path.replace(/^.*node_modules\//, ""),
      version,
      source: JSON.stringify([integrity, resolved]),
    }));
}

/** A key is `name@version`; before version 9 it starts with a slash, and before version 6 it is `/name/version`. */
function readPnpmLock(text: string): LockedPackage[] {
  return parseAllDocuments(text)
    .flatMap((document) => lockfileEntries(document.toJS()?.packages))
    .map(([key, { resolution }]) => {
      const [, name = key, version = ""] = /^\/?((?:@[^/]+\/)?[^/@]+)[/@]([^(_]+)/.exec(key) ?? [];
      return { name, version, source: JSON.stringify(resolution ?? null) };
    });
}

/** An entry starts with `name@version`, and ends with its checksum. */
function readBunLock(text: string): LockedPackage[] {
  return Object.values(asObject(JSON5.parse(text).packages)).map((entry) => {
    const fields = [entry].flat();
    const [, name = "", version = ""] = /^(@?[^@]+)@(.*)/.exec(String(fields[0])) ?? [];
    return { name, version, source: JSON.stringify(fields.at(-1)) };
  });
}

/** Yarn 1 writes `version "1.0.0"`, and later releases `version: 1.0.0`. */
function readYarnLock(text: string): LockedPackage[] {
  return text.split(/^(?=\S)/m).flatMap((block) => {
    const name = /^"?(@?[^@\s"]+)@/.exec(block)?.[1];
    const version = /^ {2}version:? "?([^"\s]+)/m.exec(block)?.[1];
    const source = block.match(/^ {2}(resolved|resolution|integrity|checksum)\b.*/gm)?.join() ?? "";
    return name && version ? [{ name, version, source }] : [];
  });
}
