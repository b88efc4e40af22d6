import { posix } from "node:path";
import { quote } from "@/server/core/text/quote";
import type { ProjectFolder } from "../../ecosystem";
import { readToml, tableAt } from "../../read-config";
import { nameOf, normalName } from "../manifest";
import { callOf, type Step, strings } from "../tasks/task";
import { listInCode } from "./declared-lists";

export const CHANGELOG = /^(docs?\/)?(change(s|log)|history|news|release[-_]?notes)(\.(md|rst|txt))?$/i;
const FROM_TAGS =
  /setuptools[-_]scm|hatch-vcs|versioneer|versioningit|dynamic-versioning|git-versioning|dunamai|use_scm_version|\bsource = "(scm|vcs)"|\bpbr\b/;
const RELEASE_HEADING =
  /^(?:#+ *)?\**\[?(?:version |release )?v?(\d{1,4}\.\d{1,4}(?:\.\d{1,4})?)(?![\w.-]*(?:dev|\dx))\b/im;
const COMPILES = /^(cython|maturin|meson-python|scikit-build(-core)?|setuptools-rust|pybind11|nanobind)$/;
/** What a backend asks for only once it runs. */
const ASKED_LATER = new Map([
  ["hatchling", ["editables"]],
  ["pdm-backend", ["editables"]],
  ["setuptools", ["wheel"]],
  ["meson-python", ["ninja"]],
  ["scikit-build", ["cmake", "ninja"]],
  ["scikit-build-core", ["cmake", "ninja"]],
]);

/** Whether the project is a package that can be installed, rather than an application or a bare workspace. */
export function isPackage({ paths, read }: ProjectFolder, steps: Step[]): boolean {
  const pyproject = readToml(read("pyproject.toml"));
  const poetry = tableAt(pyproject, "tool", "poetry");
  const switches = [
    poetry["package-mode"],
    tableAt(pyproject, "tool", "uv").package,
    tableAt(pyproject, "tool", "pdm").distribution,
  ];
  if (switches.includes(false)) return false;
  if (poetry.name && !poetry.packages) {
    // Applications from before `package-mode` name a package that they do not have.
    const module = normalName(String(poetry.name)).replaceAll("-", "_");
    return paths.some(
      (path) =>
        path
          .toLowerCase()
          .replace(/^src\//, "")
          .split(/\/|\.py$/)[0] === module,
    );
  }
  // pip builds a project that names no backend with setuptools.
  const isInstalled = steps.some((step) => callOf(step, /^pip3?$/)?.some((word) => /^\.\/?(\[|$)/.test(word)));
  return paths.includes("setup.py") || "build-system" in pyproject || ("project" in pyproject && isInstalled);
}

/**
 * For a package whose version comes from git's tags, a command that gives a checkout without any the changelog's newest.
 * A variable could name the version too, but every dependency that is built from source would take it for its own.
 */
export function tagCommand({ paths, read }: ProjectFolder): string | null {
  const settings = ["pyproject.toml", "setup.py", "setup.cfg"].map((path) => read(path) ?? "").join("\n");
  if (!FROM_TAGS.test(settings)) return null;
  const released = paths
    .filter((path) => CHANGELOG.test(path))
    .map((path) => RELEASE_HEADING.exec(read(path) ?? "")?.[1]);
  // Other packages ask for at least some version far more often than for at most one.
  const version = released.find(Boolean) ?? "9999.0.0";
  const prefix = /^tag[-_]prefix *= *["']?([\w/-]*)/m.exec(settings)?.[1] ?? "v";
  return `(git describe --tags >/dev/null 2>&1 || git tag ${quote(prefix.replace(/^-+/, "") + version)})`;
}

/** For a package with compiled extensions, what building it without a network takes. */
export function extensionBuild({ paths, read }: ProjectFolder): { requirements: string[]; fetch: string[] } | null {
  const pyproject = readToml(read("pyproject.toml"));
  const setupPy = read("setup.py") ?? "";
  const declared = strings(tableAt(pyproject, "build-system").requires ?? "setuptools");
  const requirements = [...declared, ...listInCode(setupPy, "setup_requires")].filter(nameOf);
  const names = requirements.map(nameOf);
  const isCompiled =
    names.some((name) => COMPILES.test(name)) ||
    /\b(ext_modules|cffi_modules|rust_extensions)\b/.test(setupPy) ||
    "ext-modules" in tableAt(pyproject, "tool", "setuptools");
  if (!isCompiled) return null;
  const crates = names.some((name) => /maturin|rust/.test(name))
    ? paths.filter((path) => /^([^/]+\/){0,3}Cargo\.toml$/.test(path))
    : [];
  const [crate] = [
    ...strings(tableAt(pyproject, "tool", "maturin")["manifest-path"]),
    ...crates.toSorted((a, b) => a.length - b.length),
  ];
  const needsCython = paths.some((path) => path.endsWith(".pyx")) && !names.includes("cython");
  return {
    requirements: [
      ...requirements,
      ...names.flatMap((name) => ASKED_LATER.get(name) ?? []).filter((name) => !names.includes(name)),
      ...(needsCython ? ["cython"] : []),
    ],
    fetch: crate ? [`cargo fetch --manifest-path ${quote(posix.normalize(crate))}`] : [],
  };
}
