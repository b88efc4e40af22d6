import { type EditedFile, linesOnlyIn } from "@/server/core/changes/edited-file";
import { looksLike, packageScripts, TOOLS } from "@/server/core/ecosystems";
import { baseName, inFolder } from "@/server/core/ecosystems/paths";
import { isTestPath } from "@/server/core/ecosystems/sources";
import { type GateCommand, manifestPathOf } from "@/server/core/gates/commands/find-runners";
import type { Defect } from "@/server/core/run/findings/defect";
import type { Contract } from "@/server/core/run/plan/contract";
import { programOf, valuesOf, withoutExtension } from "@/server/core/shell/words";
import { PINNABLE } from "@/server/core/toolchains/choose-version";
import { MANAGER_FILES } from "@/server/core/toolchains/manager-files";

const SETTINGS_FILES = TOOLS.flatMap(({ settingsFiles }) => settingsFiles);
const SHARED_SETTINGS = new Map(TOOLS.flatMap(({ sharedSettings }) => Object.entries(sharedSettings)));
const RUNNER_HOOKS = TOOLS.flatMap(({ runnerHooks }) => runnerHooks);
/** A commit is judged with the toolchains that its own files ask for. */
const PIN_FILES = [...PINNABLE.flatMap(({ files }) => files), ...MANAGER_FILES];

/** Changes to how the gates judge, which the contract does not name. `commands` are the gates before and after. */
export function runnerChanges(options: { contract: Contract; files: EditedFile[]; commands: GateCommand[] }): Defect[] {
  const { contract, files, commands } = options;
  const calls = commands.flatMap(({ trace }) => trace.commands.map(({ words }) => words));
  const tools = [...new Set(calls.flat().map(programOf))];
  const started = new Set(commands.flatMap(startedFiles));
  const folders = ["", ...commands.map(({ folder }) => folder)];
  const pins = new Set(folders.flatMap((folder) => PIN_FILES.map((file) => inFolder(folder, file))));
  const text = [contract.title, contract.objective, ...contract.criteria].join("\n").replace(/[`"']/g, "");

  return files.flatMap((file) => {
    const { path, before, after } = file;
    const name = baseName(path);
    const flag = (what: string, detail = linesChanged(file)): Defect => ({
      severity: "S3",
      rule: "runner-changed",
      file: path,
      summary: `The change edits ${what}, which decides what the gates check, and the signed plan does not name that.`,
      detail,
    });
    const shared = SHARED_SETTINGS.get(name);
    if (shared) {
      if (before === undefined && !shared.isForTools && path.includes("/") && !isTestPath(path)) return [];
      const [old, now] = [shared.read(before), shared.read(after)];
      const sections = Object.keys(old)
        .filter((tool) => tools.includes(tool) && JSON.stringify(old[tool]) !== JSON.stringify(now[tool]))
        .filter((tool) => !(shared.isForTools && contract.claims.includes(path)) && !namesSettings(text, tool))
        .map((tool) => flag(`the settings of ${tool} in ${path}`));
      if (name !== packageScripts.MANIFEST) return sections;
      const reached = commands.flatMap(({ gate, trace }) => (manifestPathOf(gate) === path ? trace.scripts : []));
      const changed = packageScripts.changedScripts(file, reached, calls.map(valuesOf));
      const scripts = changed.filter((script) => !namesScript(text, script));
      const swapped = tools.filter((tool) => packageScripts.isSwapped(file, tool));
      return [
        ...sections,
        ...scripts.map(({ name: script, was, is }) => flag(`the \`${script}\` script in ${path}`, `- ${was}\n+ ${is}`)),
        ...swapped.map((tool) => flag(`where ${tool} is installed from`)),
      ];
    }
    const lines = [...linesOnlyIn(after, before), ...linesOnlyIn(before, after)];
    const matters =
      pins.has(path) ||
      started.has(path) ||
      started.has(withoutExtension(path)) ||
      SETTINGS_FILES.some(([tool, pattern]) => pattern.test(name) && tools.some((each) => tool.test(each))) ||
      RUNNER_HOOKS.some(([pattern, hook]) => pattern.test(path) && (!hook || lines.some((line) => hook.test(line))));
    return matters && !contract.claims.some((claim) => claim.replace(/^\.\//, "") === path) ? [flag(path)] : [];
  });
}

/** Scripts that a gate runs, and files that it preloads or takes its settings from; not the files that it checks. */
function startedFiles({ trace, folder, gate }: GateCommand): string[] {
  if (gate.kind === "browser") return [];
  return trace.commands.flatMap(({ words }) => {
    const values = valuesOf(words).filter((value) => !/^\w+=/.test(value));
    const flagged = /^(-[rcp]|--(require|import|loader|config|file|setup\w*|(test-)?reporter))$/;
    const interpreted =
      looksLike("interpreter", values[0] ?? "") && !values.some((v) => /^(--test|--check|-m)$/.test(v));
    const script = interpreted ? values.slice(1).find((value) => !value.startsWith("-")) : values[0];
    const loaded = values.flatMap((value) => value.split("=")).filter((_, at, all) => flagged.test(all[at - 1] ?? ""));
    const isSuite = script !== undefined && isTestPath(script) && !/(^|\/)run[^/]*$|\.sh$/.test(script);
    return [...(script && !isSuite ? [script] : []), ...loaded].map((value) =>
      inFolder(folder, value.replace(/^\.\//, "")),
    );
  });
}

/** A contract that only says that the command must pass does not name a change to its script. */
function namesScript(text: string, { name, is }: { name: string; is: string }): boolean {
  const padded = ` ${text.toLowerCase().replace(/\s+/g, " ")}`;
  const quoted = is.includes(" ") && is.length > 12 && text.includes(is.replace(/[`"']/g, ""));
  return quoted || [` scripts.${name}`, ` ${name} script`, ` script ${name}`].some((form) => padded.includes(form));
}

function namesSettings(text: string, tool: string): boolean {
  return new RegExp(`tool\\.${tool}|\\b${tool}s? (config|setting|option|section|marker)|configure ${tool}`, "i").test(
    text,
  );
}

function linesChanged({ before, after }: EditedFile): string {
  const lines = [
    ...linesOnlyIn(before, after).map((line) => `- ${line}`),
    ...linesOnlyIn(after, before).map((line) => `+ ${line}`),
  ];
  return lines.join("\n").slice(0, 4_000);
}
