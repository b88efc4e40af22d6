import { isTestPath, within } from "@/server/core/ecosystems/test-paths";
import { quote } from "@/server/core/text/quote";
import { type GateRun, type GateWorkspace, nothingToCheck } from "./gate-run";
import { readTexts } from "./read-texts";
import { runSteps } from "./run-steps";

/** Programs and settings do their work when they are loaded. */
const NOT_A_MODULE =
  /(^|\/)(bin|scripts|dist|examples?|docs?|public|static|\.[^/]+)\/|(^|\/)(\.[^/]+|setup\.py|__main__\.py|[^/]+\.config\.\w+)$/;

const IMPORT_JS = `import(require("url").pathToFileURL(process.env.MODULE)).then(() => process.exit(0), (error) => { console.error(error); process.exit(1); })`;
const IMPORT_PY = `import importlib, os, pathlib, sys
path = pathlib.Path(os.environ["MODULE"]).resolve()
parts, top = ([] if path.stem == "__init__" else [path.stem]), path.parent
while (top / "__init__.py").exists():
    parts, top = [top.name, *parts], top.parent
sys.path.insert(0, str(top))
importlib.import_module(".".join(parts))`;

function loaderOf(path: string, text: string): string | null {
  if (/\.[cm]?js$/.test(path)) return `MODULE=${quote(path)} node -e ${quote(IMPORT_JS)}`;
  if (/(?<!\.d)\.[cm]?ts$/.test(path)) return `MODULE=${quote(path)} npx --no -- tsx -e ${quote(IMPORT_JS)}`;
  if (path.endsWith(".py")) return `MODULE=${quote(path)} python3 -c ${quote(IMPORT_PY)}`;
  if (path.endsWith(".go") && !/^\/\/go:build /m.test(text))
    return `go build -o /dev/null ${quote(`./${path.replace(/[^/]*$/, "")}`)}`;
  return path.endsWith(".rs") ? "cargo check --offline --quiet" : null;
}

export async function runLoad(gateWorkspace: GateWorkspace): Promise<GateRun> {
  const { commit, command, only = [] } = gateWorkspace.task;
  const paths = only.filter(
    (path) => !isTestPath(path) && !NOT_A_MODULE.test(path) && /\.([cm]?[jt]s|py|go|rs)$/.test(path),
  );
  const texts = await readTexts(gateWorkspace.host.repository, commit, paths);
  const steps = new Map<string, string>();
  for (const [path, text] of texts) {
    const inner = within(command.folder, path);
    const loadable = !text.startsWith("#!/") && (!path.endsWith("ts") || command.manifest?.includes('"tsx"'));
    const run = inner && loadable && loaderOf(inner, text);
    if (run) steps.set(run, path);
  }
  if (steps.size === 0) return nothingToCheck("No module that it can load has changed.");
  return runSteps(
    gateWorkspace,
    [...steps].map(([run, path]) => ({ name: `loads ${path}`, run })),
  );
}
