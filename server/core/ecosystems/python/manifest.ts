import { type Dependency, type ManifestFormat, readLines } from "../structure/manifest-part";
import { readTomlParts, tomlDependency } from "../structure/read-nested";

/** `requirements.txt`, `requirements-dev.in`, `test_requirements.txt`, `constraints.txt`, `requirements/ci.txt`. */
export const PIP_LIST = /(^|\/)(([^/]*[-_.])?(requirements|constraints)([-_.][^/]*)?|requirements\/[^/]+)\.(txt|in)$/;

/** Its groups are the name, the extras, the versions or the address, and the marker. */
export const REQUIREMENT = /^([A-Za-z0-9][\w.-]*)\s*(?:(\[[^\]]*\])\s*)?([<>=!~(@][^;]*)?(;.*)?$/s;
/** A line with those that continue it. Indented comments, such as pip-compile's `# via`, stay with the line above. */
const PIP_LINE = /(\s*)((?:\\\r?\n|[^\s#]|(?<=\S)#|[ \t]+(?=[^\s#]))*)([^\r\n]*(?:\r?\n[ \t]+#[^\r\n]*)*)/gy;
/** pip takes such a name for a file. */
const ARCHIVE = /\.(whl|zip|t[bglx]z|tar(\.(gz|bz2|xz|lz|lzma))?)$/i;
const LISTS =
  /^(project\.(dependencies|optional-dependencies\.[^.]+)|dependency-groups\.[^.]+|tool\.(uv\.dev-dependencies|pdm\.dev-dependencies\.[^.]+))$/;
const POETRY_TABLES = /^tool\.poetry\.(dependencies|dev-dependencies|group\.[^.]+\.dependencies)$/;

export function normalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

/** Empty for a line that is no requirement, such as an option or an address. */
export function nameOf(requirement: string): string {
  return normalName(/^[A-Za-z0-9][\w.-]*(?=\s*([[<>=!~(@;]|$))/.exec(requirement)?.[0] ?? "");
}

/** The same requirement, but open to every older version. */
export function withoutLowerBound(requirement: string): string {
  const [, name, extras = "", versions = "", marker = ""] = REQUIREMENT.exec(requirement) ?? [];
  if (!name || versions.startsWith("@")) return requirement;
  const limits = versions
    .replace(/[\s()]/g, "")
    .split(",")
    .flatMap((limit) => {
      const [, start, last] = /^(?:==|~=)((?:\d+\.)*)(\d+)\.(?:\*|(?<=~=.*)\w+)$/.exec(limit) ?? [];
      if (last) return `<${start}${Number(last) + 1}`;
      return limit.startsWith("==") ? limit.replace(/^=+/, "<=") : /^[<!]/.test(limit) ? limit : [];
    });
  return name + extras + limits.join(",") + marker;
}

/** One package may be listed once for each marker. */
function readRequirement(section: string[], text: string): { key: string; dependency: Dependency } | null {
  const [, written, , version = "", marker = ""] =
    REQUIREMENT.exec(text.replace(/\\\r?\n|--hash[= ]\S+/g, "").trim()) ?? [];
  if (!written) return null;
  const name = normalName(written);
  const isFromRegistry = !version.startsWith("@") && !ARCHIVE.test(written) && !/\s--(?!hash)/.test(text);
  return {
    key: name + marker.replace(/[\s"']/g, ""),
    dependency: { name, version: version.trim(), section, isFromRegistry },
  };
}

export const pyproject: ManifestFormat = {
  files: ["pyproject.toml"],
  read: (text) =>
    readTomlParts(text, {
      inList: (path, entry) => (LISTS.test(path.join(".")) ? readRequirement(path, entry) : null),
      inTable(path, value) {
        const name = normalName(path.at(-1) ?? "");
        if (!POETRY_TABLES.test(path.slice(0, -1).join(".")) || name === "python") return null;
        return tomlDependency(name, path, value, ["git", "path", "file", "url", "source"]);
      },
    }),
};

export const pipList: ManifestFormat = {
  files: [PIP_LIST],
  read(text) {
    // An option that may be given once is known by its name, so that two values for it clash.
    const keyOf = (line: string): string => (/^(-i|--index-url)\b/.test(line) ? "--index-url" : line);
    return readLines(text, PIP_LINE, (line) => readRequirement([], line) ?? { key: keyOf(line) });
  },
};
