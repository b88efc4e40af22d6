import { leadingVersion, type PinRules, type VersionRequest, versionRequest } from "../pin-rules";
import { lastSetting, readToml, tableAt } from "../read-config";

const HAS_VENV_AND_HEADERS = "import ensurepip, os, sysconfig; os.stat(sysconfig.get_path('include') + '/Python.h')";
/** A library that supports many versions names here the one that it is developed with, without pinning it. */
const DEFAULT_VERSION_FILE = ".python-version-default";

/** A specifier of PEP 440, or of Poetry, in npm's notation. Single versions that it excludes are passed over. */
export function pythonRange(specifier: unknown): string | undefined {
  if (typeof specifier !== "string") return undefined;
  const convert = ([, operator = "", version = "", wildcard]: RegExpMatchArray): string => {
    const parts = version.split(".");
    if (operator === "!=") return "";
    if (operator === "~=") return parts.length > 2 ? `~${version}` : `^${version}`;
    // To Python, `>3.9` lets 3.9.1 in. To npm, it starts at 3.10.
    if (operator === ">" && !wildcard) return `>${[...parts, 0, 0].slice(0, 3).join(".")}`;
    return operator.replace(/^=+$/, "") + version;
  };
  const clauses = /(~=|!=|[<>]=?|={1,3}|[~^])? ?(\d{1,4}(?:\.\d{1,4}){0,2})(\.\*)?(?:[a-z.]+\d*)?/g;
  const alternatives = specifier.slice(0, 200).split(/\|+/);
  return alternatives.map((each) => Array.from(each.matchAll(clauses), convert).filter(Boolean).join(" ")).join(" || ");
}

function requestsIn(read: (path: string) => string | undefined): VersionRequest[] {
  const project = readToml(read("pyproject.toml"));
  const limit = (specifier: unknown, source: string): VersionRequest[] =>
    versionRequest("limit", pythonRange(specifier), source);
  return [
    ...versionRequest("pin", tableAt(readToml(read("Pipfile")), "requires").python_version, "Pipfile"),
    ...limit(tableAt(project, "project")["requires-python"], "pyproject.toml"),
    ...limit(tableAt(project, "tool", "poetry", "dependencies").python, "pyproject.toml"),
    ...limit(lastSetting("python_requires", read("setup.cfg")), "setup.cfg"),
    ...limit(read("setup.py")?.match(/\bpython_requires ?= ?["']([^"'\n]{1,200})["']/)?.[1], "setup.py"),
    ...versionRequest("tested", read("runtime.txt")?.match(/^python-(\d+\.\d+)/)?.[1], "runtime.txt"),
    ...versionRequest("tested", read(DEFAULT_VERSION_FILE)?.match(/^\s*(\d+\.\d+)/)?.[1], DEFAULT_VERSION_FILE),
  ];
}

export const pythonPins: PinRules[] = [
  {
    title: "Python",
    program: "python3",
    names: ["python"],
    calledAs: /^(python[\d.]*|pip3?|pipenv|uvx?|poetry|pdm|hatch|tox|nox|pytest)$/,
    markers: ["pyproject.toml", "setup.py", "requirements.txt", "Pipfile"],
    variable: "PYTHON_VERSION",
    files: [".python-version"],
    mustMatch: true,
    versionIn: (word) => leadingVersion(word.replace(/^c?python[-@]?/, "")),
    reads: ["pyproject.toml", "setup.cfg", "setup.py", "Pipfile", "runtime.txt", DEFAULT_VERSION_FILE],
    requestsIn,
    significantParts: 2,
    newerServes: false,
    // Packages publish wheels for the newest Python late.
    usualLine: "3.12",
    versionArgs: ["--version"],
    completeness: { args: ["-Ic", HAS_VENV_AND_HEADERS], parts: "venv or its headers" },
    folders: [
      ".pyenv/versions",
      ".asdf/installs/python",
      ".local/share/mise/installs/python",
      ".local/share/uv/python",
    ],
    systemNames: /^python3\.\d+$/,
    installer: "pyenv install",
    conda: { name: "python" },
  },
];
