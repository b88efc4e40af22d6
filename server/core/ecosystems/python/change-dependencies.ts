import { posix } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import {
  type ChangeSite,
  commandOf,
  type DependencyChange,
  lockfileOf,
  type PackageManager,
  type WantedPackage,
} from "../package-manager";
import { baseName } from "../paths";
import { readToml, tableAt } from "../read-config";
import { TOML_LOCKFILE } from "../read-packages";
import { editManifest } from "../structure/edit-manifest";
import { type Dependency, dependencyParts, newPart } from "../structure/manifest-part";
import { manifestText } from "../structure/read-manifest";
import { compareVersions } from "../versions";
import { normalName, PIP_LIST, pipList, pyproject, REQUIREMENT } from "./manifest";

const FOR_DEVELOPMENT = /dev|test/i;

/** A bare `2.1.3` means just that version, and a bare `2` any that starts so. */
function specifierOf(version: string): string {
  return /^\d+(\.\d+)?$/.test(version) ? `==${version}.*` : version.replace(/^(?=\d)/, "==");
}

/** A newest version is pinned where its neighbours are, and is otherwise the least that will do. */
function specifierFor(newest: string, name: string, site: ChangeSite): string {
  const models = site.declared(name).length > 0 ? site.declared(name) : site.declared();
  return `${models.length > 0 && models.every(({ version }) => version.startsWith("==")) ? "==" : ">="}${newest}`;
}

function withExtras({ name, features = [] }: WantedPackage): string {
  return features.length > 0 ? `${name}[${features.join(",")}]` : name;
}

/** Gives every entry of the package its new versions. The name's spelling, the extras and the marker stay. */
function setVersions(site: ChangeSite, wanted: WantedPackage, specifier: string): Promise<void> {
  const rewrite = (_: string, name: string, extras = "", _old = "", marker = ""): string => {
    const features = [...new Set([...(extras.match(/[\w.-]+/g) ?? []), ...(wanted.features ?? [])])];
    return withExtras({ name, features }) + specifier + marker;
  };
  return editManifest(site, PIP_LIST.test(site.path) ? pipList : pyproject, ({ parts }) => {
    for (const part of dependencyParts(parts).filter(({ dependency }) => dependency.name === normalName(wanted.name))) {
      const [, quotes = "", text = ""] = /^(["']?)(.*)\1$/s.exec(part.value) ?? [];
      part.value = quotes + text.replace(REQUIREMENT, rewrite) + quotes;
    }
  });
}

/** pip knows which releases suit this Python. */
async function newestForPip(name: string, site: ChangeSite): Promise<string> {
  const output = await site.run(commandOf("pip", "index", "versions", name));
  return /^Available versions: ([^,\s]+)/m.exec(output)?.[1] ?? site.newest(name);
}

async function uninstallAndSetUp(remove: string[], site: ChangeSite): Promise<void> {
  // Set-up puts back any that another package needs.
  if (remove.length > 0) await site.run(commandOf("pip", "uninstall", "--quiet", "--yes", remove));
  await site.runSetup();
}

async function changeList({ add, remove }: DependencyChange, site: ChangeSite): Promise<void> {
  const compiled = site.path.replace(/\.in$/, ".txt");
  if (site.manifests.get(site.path)?.includes("--hash"))
    throw new MillwrightError("invalid", `${site.path} holds hashes. Name the .in file that it is compiled from.`);
  for (const wanted of add) {
    const { name, version } = wanted;
    const specifier = version ? specifierOf(version) : specifierFor(await newestForPip(name, site), name, site);
    if (site.declared(name).length > 0) await setVersions(site, wanted, specifier);
    else
      await editManifest(site, pipList, (list) => {
        list.parts.push(newPart({ key: name, space: "\n", value: withExtras(wanted) + specifier }));
      });
  }
  await editManifest(site, pipList, (list) => {
    list.parts = list.parts.filter(({ dependency }) => !remove.map(normalName).includes(dependency?.name ?? ""));
  });
  const old = compiled === site.path ? undefined : site.manifests.get(compiled);
  if (old !== undefined) {
    const hashes = old.includes("--hash") ? ["--generate-hashes"] : [];
    const upgrades = add.flatMap(({ name }) => ["--upgrade-package", name]);
    const files = [baseName(site.path), "--output-file", baseName(compiled)].map((word) =>
      word.replace(/^-(?!-output)/, "./-"),
    );
    await site.run(
      commandOf("uv", "pip", "compile", "--quiet", "--no-header", "--no-strip-extras", hashes, upgrades, files),
    );
    // The header says how the project's people compile the file.
    const text = (/^(#.*\r?\n)*/.exec(old)?.[0] ?? "") + (await site.read(compiled));
    await site.write(compiled, manifestText(text, { hasBom: false, hasCrlf: old.includes("\r\n") }));
  }
  await uninstallAndSetUp(remove, site);
}

function uvPlaceOf({ section: [table, list, name = ""] }: Pick<Dependency, "section">): string[] {
  if (table === "dependency-groups") return ["--group", list ?? ""];
  if (list === "optional-dependencies") return ["--optional", name];
  return table === "tool" ? ["--dev"] : [];
}

/** A package for development must go where set-up will install it from: uv installs the group `dev` unasked. */
function developmentPlace(site: ChangeSite, isLocked: boolean): string[] {
  const toml = readToml(site.manifests.get(site.path));
  const words = site.setup.split(/[^\w-]+/);
  const lists = [["dependency-groups"], ["project", "optional-dependencies"]].flatMap((section) =>
    Object.keys(tableAt(toml, ...section)).flatMap((name) =>
      FOR_DEVELOPMENT.test(name) && words.includes(name) ? { section: [...section, name] } : [],
    ),
  );
  return lists[0] && !(isLocked && "dev" in tableAt(toml, "dependency-groups")) ? uvPlaceOf(lists[0]) : ["--dev"];
}

/** uv edits a pyproject.toml even for a project that installs with pip. */
async function changeWithUv({ add, remove, isDev }: DependencyChange, site: ChangeSite): Promise<void> {
  const lockfile = lockfileOf("uv.lock", site.path, site);
  // uv would write the indexes that these name into the manifest.
  const edit = (...words: (string | string[])[]): Promise<string> =>
    site.run(`env -u UV_INDEX -u UV_DEFAULT_INDEX ${commandOf("uv", ...words, "--frozen")}`);
  for (const name of remove)
    for (const place of new Set(site.declared(name).map((each) => JSON.stringify(uvPlaceOf(each)))))
      await edit("remove", name, JSON.parse(place));
  for (const wanted of add) {
    const { name, version } = wanted;
    const newest = async (): Promise<string> =>
      lockfile ? "" : specifierFor(await newestForPip(name, site), name, site);
    const specifier = version ? specifierOf(version) : await newest();
    if (site.declared(name).length > 0) await setVersions(site, wanted, specifier);
    else await edit("add", withExtras(wanted) + specifier, isDev ? developmentPlace(site, lockfile !== undefined) : []);
  }
  if (!lockfile) return uninstallAndSetUp(remove, site);

  await site.run(
    commandOf(
      "uv",
      "lock",
      add.flatMap(({ name }) => ["--upgrade-package", name]),
    ),
  );
  // A lockfile holds a version for each range of Pythons, and the manifest must allow them all.
  const locked = TOML_LOCKFILE.read(await site.read(lockfile)).sort((a, b) => compareVersions(a.version, b.version));
  for (const wanted of add.filter(({ version }) => !version)) {
    const least = locked.find(({ name }) => name === normalName(wanted.name));
    if (least) await setVersions(site, wanted, specifierFor(least.version, wanted.name, site));
  }
  await site.run("uv lock");
  if (remove.length > 0 && site.setup.includes("--inexact"))
    await site.run(commandOf("uv", "pip", "uninstall", remove));
  await site.runSetup();
}

function poetryPlaceOf({ section }: Dependency): string[] {
  if (section[0] !== "tool") return uvPlaceOf({ section });
  return section[2] === "dependencies" ? [] : ["--group", section[2] === "group" ? (section[3] ?? "") : "dev"];
}

async function changeWithPoetry({ add, remove, isDev }: DependencyChange, site: ChangeSite): Promise<void> {
  if (remove.length > 0) await site.run(commandOf("poetry", "remove", "--no-interaction", remove));
  const batches = new Map<string, string[]>();
  for (const wanted of add) {
    const [known] = site.declared(wanted.name);
    const place = commandOf(known ? poetryPlaceOf(known) : isDev ? ["--group", "dev"] : []);
    const version = wanted.version ? specifierOf(wanted.version) : "latest";
    batches.set(place, [...(batches.get(place) ?? []), `${withExtras(wanted)}@${version}`]);
  }
  for (const [place, specs] of batches)
    await site.run(`${commandOf("poetry", "add", "--no-interaction", specs)} ${place}`);
}

function pdmPlaceOf({ section }: Dependency): string[] {
  if (section[0] === "project") return section[1] === "dependencies" ? [] : ["--group", section[2] ?? ""];
  return ["--dev", "--group", section[section[0] === "tool" ? 3 : 1] ?? ""];
}

async function changeWithPdm({ add, remove, isDev }: DependencyChange, site: ChangeSite): Promise<void> {
  for (const name of remove)
    for (const declared of site.declared(name))
      await site.run(commandOf("pdm", "remove", "--no-sync", pdmPlaceOf(declared), name));
  // A package for development must go into a group that set-up installs.
  const words = site.setup.split(/[^\w-]+/).map((word) => word.replace(/^-d?G/, ""));
  const installed = site
    .declared()
    .find(({ section }) => section.slice(1).some((name) => FOR_DEVELOPMENT.test(name) && words.includes(name)));
  for (const wanted of add) {
    const [known = isDev ? installed : undefined] = site.declared(wanted.name);
    const place = known ? pdmPlaceOf(known) : isDev ? ["--dev"] : [];
    const specifier = wanted.version
      ? specifierOf(wanted.version)
      : specifierFor(await newestForPip(wanted.name, site), wanted.name, site);
    await site.run(commandOf("pdm", "add", "--no-sync", place, withExtras(wanted) + specifier));
  }
  await uninstallAndSetUp(remove, site);
}

export const pythonManager: PackageManager = {
  mainManifests(project, isDev) {
    const paths = [...project.manifests.keys()];
    const projects = paths.filter((path) => baseName(path) === "pyproject.toml");
    const locked = projects.filter((path) =>
      ["uv.lock", "poetry.lock", "pdm.lock"].some((name) => lockfileOf(name, path, project)),
    );
    const words = project.setup.split(/[\s"'=;&]+/).map((word) => posix.normalize(word));
    const lists = paths.filter((path) => PIP_LIST.test(path) && !path.includes("constraints"));
    const installed = lists.filter((path) => words.some((word) => path === word || path.endsWith(`/${word}`)));
    const suited = (among: string[]): string[] =>
      among.filter((path) => FOR_DEVELOPMENT.test(baseName(path)) === isDev);
    const declaring = projects.filter((path) => /^\[(project|tool\.poetry)\b/m.test(project.manifests.get(path) ?? ""));
    const choice =
      [locked, suited(installed), declaring, suited(lists), installed].find((each) => each.length > 0) ?? [];
    return [
      ...new Set(
        choice.map((path) => (project.has(path.replace(/\.txt$/, ".in")) ? path.replace(/\.txt$/, ".in") : path)),
      ),
    ];
  },
  change(change, site) {
    if (PIP_LIST.test(site.path)) return changeList(change, site);
    const toml = readToml(site.manifests.get(site.path));
    // Of several lockfiles, the one that set-up installs from counts.
    if (/\buv sync\b/.test(site.setup) && lockfileOf("uv.lock", site.path, site)) return changeWithUv(change, site);
    if (lockfileOf("pdm.lock", site.path, site) && !/\bpoetry\b/.test(site.setup)) return changeWithPdm(change, site);
    const isPoetry =
      lockfileOf("poetry.lock", site.path, site) ||
      /\bpoetry install\b/.test(site.setup) ||
      (!toml.project && tableAt(toml, "tool").poetry);
    return isPoetry ? changeWithPoetry(change, site) : changeWithUv(change, site);
  },
};
