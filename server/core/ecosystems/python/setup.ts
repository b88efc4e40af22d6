import type { SetupProject, SetupRules } from "../ecosystem";
import { commandOf } from "../package-manager";
import { SANDBOX_HOME } from "../paths";
import { readToml, tableAt } from "../read-config";
import { MAKE_VENV } from "./make-venv";

const VIRTUALENV = `${SANDBOX_HOME}/.venv`;

const SHELL_FUNCTIONS = String.raw`${MAKE_VENV}

# A tool gets a virtualenv of its own, because "uv sync" removes from the project's whatever the lockfile does not name.
# Takes its name, and perhaps what follows that in a requirement.
provide_python_tool() {
  has "$1" && { [ -z "$2" ] || [ -d "$HOME/.tools/$1" ]; } && return
  make_venv "$HOME/.tools/$1" && "$HOME/.tools/$1/bin/pip" install --quiet --no-compile "$1$2" &&
    ln -s "$HOME/.tools/$1/bin/$1" "$HOME/.local/bin/$1"
}

# Prints, for each package installed from the workspace, whether it is a "link" or a "copy", and its folder.
own_packages() {
  "$VIRTUAL_ENV/bin/python" -I - <<'PYTHON'
import glob, json, os, re, sysconfig, urllib.parse
for note in glob.glob(sysconfig.get_path("purelib") + "/*.dist-info/direct_url.json"):
    origin = json.load(open(note))
    if "dir_info" in origin and (origin["url"] + "/").startswith("file:///workspace/"):
        files = open(os.path.join(os.path.dirname(note), "RECORD")).read()
        linked = origin["dir_info"].get("editable") and not re.search(r"^[^_.\n][^,\n]*\.py,|\.so,", files, re.M)
        print("link" if linked else "copy", urllib.parse.unquote(origin["url"][7:]))
PYTHON
}

# "pip install ." copies the project as it is now. A link to the checkout runs whichever commit is there.
link_own_packages() {
  own_packages | while read -r kind folder; do
    [ "$kind" = copy ] || continue
    if has uv; then uv pip install --quiet --no-deps -e "$folder"; else pip install --quiet --no-deps -e "$folder"; fi </dev/null
    git clean -fdxq -- "$folder/build"
  done
  true
}

# Prints "link" if the project's Python packages are installed and nothing was built or copied from their code.
describe_own_packages() {
  own_packages | cut -d' ' -f1 | sort -u
  git ls-files --others -- '*.so' ':!*node_modules/*' | sed -n '1s/.*/copy/p'
}`;

export const pythonSetup: SetupRules = {
  installCommands: [
    /^((python[\d.]* -m|uv) )?pip3? install .*$/,
    /^(uv (sync|venv)|(poetry|pdm|pipenv) (install|sync)|git (describe|tag))( .*)?$/,
  ],
  unfreeze: [
    [/ --(locked|frozen)(?![\w=-])/g, ""],
    [/\bpoetry (install|sync)\b/g, "poetry lock && $&"],
    [/\bpdm sync\b/g, "pdm lock --update-reuse && $&"],
    [/\bpipenv sync\b/g, "pipenv install"],
    [/(?<=\bpipenv install\b[^;&|]*) --(deploy|ignore-pipfile)\b/g, ""],
  ],
  shellFunctions: SHELL_FUNCTIONS,
  provideTools,
  scripts: ["setup.py", /^[^/]+\.py$/],
  packaging: ["MANIFEST.in", /\.egg-info\b/],
  installHooks: null,
  virtualEnvironment: {
    isNeeded: (setup, manifests) =>
      /\b(pip3?|uv|poetry|pdm|pipenv|python[\d.]*)\b/.test(setup) ||
      manifests.some((path) => /^(pyproject\.toml|setup\.py|requirements.*)$/.test(path)),
    env: { VIRTUAL_ENV: VIRTUALENV, UV_PROJECT_ENVIRONMENT: VIRTUALENV, UV_PYTHON: VIRTUALENV },
    create: '{ [ -d "$VIRTUAL_ENV" ] || make_venv "$VIRTUAL_ENV"; }',
    linkOwnPackages: "link_own_packages",
    describeOwnPackages: "describe_own_packages",
    code: /\.pyi?$/,
    metadata: /[^/]\.egg-info\/[^/]+$/i,
    linkedFiles,
  },
  warmUp: null,
};

/** uv and Poetry refuse to run in a project that asks for another version of them. */
async function provideTools({ calls, readText }: SetupProject): Promise<string[]> {
  const called = ["uv", "poetry", "pdm", "pipenv"].filter(calls);
  if (called.length === 0) return [];
  const tool = tableAt(readToml(await readText("pyproject.toml")), "tool");
  const uv = { ...tableAt(tool, "uv"), ...readToml(await readText("uv.toml")) };
  const wanted: Record<string, unknown> = {
    uv: uv["required-version"],
    poetry: tableAt(tool, "poetry")["requires-poetry"],
  };
  return called.map((name) => {
    // This extra holds PDM's own dependencies at the versions that it was released with.
    if (name === "pdm") return commandOf("provide_python_tool", name, "[locked]");
    const versions = String(wanted[name] ?? "").replace(/^(?=\d)/, "==");
    return commandOf("provide_python_tool", name, /^[<>=~!][<>=~!\d.*, ]+$/.test(versions) ? [versions] : []);
  });
}

/** A link covers the top-level packages, or the lone modules, that there were when it was made. */
function linkedFiles(files: ReadonlyMap<string, unknown>): string[] {
  const sources = [...files.keys()].filter((path) => path.endsWith(".py") && !/(^|\/)(conf)?test[^/]*/.test(path));
  const packages = sources.filter(
    (path) => path.endsWith("/__init__.py") && !files.has(path.replace(/[^/]+\/(?=__init__\.py$)/, "")),
  );
  return packages.length ? packages : sources.filter((path) => /^(src\/)?[^/]+$/.test(path));
}
