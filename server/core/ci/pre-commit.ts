import { asObject } from "@/server/core/ecosystems/read-config";
import { quote } from "@/server/core/text/quote";
import { asList, asText, type CiFiles, MAX_STEPS, readPlainText, readYaml } from "./ci-job";

export const PRE_COMMIT_FILE = ".pre-commit-config.yaml";

export interface Hook {
  id: string;
  /** The command that it comes down to, as far as that is known. */
  run: string;
  /** `run` checks the whole project as the hook checks each file, and needs nothing from the hook's repository. */
  canBeGate: boolean;
  /** The package on PyPI that has the hook's tool at the hook's version. */
  requirement: string | null;
}

/** A hook's own repository cannot be cloned in set-up, but these are on PyPI. Python's proposal sees to its own tools. */
const ON_PYPI = /^(codespell|typos|yamllint)$/;
/** The hook sees only tracked files, but codespell by itself also reads what set-up installs. */
const SKIP_INSTALLED = "--skip '*.egg-info,node_modules'";
const REWRITES = /^(-w|--(fix|fix-only|unsafe-fixes|show-fixes|write-changes|exit-non-zero-on-\w+))$/;

/** A hook as the file has it. `version` is its repository's, and `filters` are the tables whose `files` and `exclude` apply. */
interface WrittenHook {
  id: string;
  hook: Record<string, unknown>;
  isLocal: boolean;
  stages: string[];
  version: string | undefined;
  filters: Record<string, unknown>[];
}

export function listHooks(files: CiFiles): WrittenHook[] {
  const text = readPlainText(files, PRE_COMMIT_FILE) ?? "";
  const config = readYaml(files, PRE_COMMIT_FILE);
  // A revision that is a commit has its version in a comment.
  const comments = text.matchAll(/\b([\da-f]{40})["']? +# *(?:frozen: *)?(\S+)/g);
  const frozen = new Map([...comments].map(([, rev, tag]) => [rev, tag]));
  return asList(config.repos)
    .slice(0, MAX_STEPS)
    .map(asObject)
    .filter(({ repo }) => repo !== "meta")
    .flatMap(({ repo, rev, hooks }) =>
      asList(hooks)
        .slice(0, MAX_STEPS)
        .map(asObject)
        .map((hook) => ({
          id: asText(hook.id),
          hook,
          isLocal: repo === "local",
          stages: asList(hook.stages ?? "commit").map(asText),
          version: /^v?(\d+\.\d+[\w.]*)$/.exec(frozen.get(asText(rev)) ?? asText(rev))?.[1],
          filters: [config, hook],
        })),
    )
    .filter(({ id }) => id)
    .slice(0, MAX_STEPS);
}

export function readHooks(files: CiFiles): Hook[] {
  return listHooks(files)
    .filter(({ stages }) => stages.some((stage) => /^(pre-)?commit$/.test(stage)))
    .map(({ id, hook, isLocal, version }) => {
      const args = asList(hook.args)
        .map(asText)
        .filter((arg) => !REWRITES.test(arg))
        .map(quote);
      if (isLocal) {
        const entry = asText(hook.entry)
          .trim()
          .split(/\s+/)
          .filter((word) => !REWRITES.test(word));
        const takesFiles = hook.pass_filenames !== "false" && !/^(npm|pnpm|yarn|bun) /.test(entry.join(" "));
        const run = [...entry, ...args, ...(takesFiles ? ["."] : [])].join(" ");
        return { id, run, canBeGate: !takesFiles || !(hook.files || hook.exclude), requirement: null };
      }
      if (ON_PYPI.test(id) && version && !hook.files) {
        const run = [id, ...args, ...(id === "codespell" ? [SKIP_INSTALLED] : []), "."].join(" ");
        return { id, run, canBeGate: true, requirement: `${id}==${version}` };
      }
      const run = quote(id)
        .replace(/^(ruff|ty)$/, "$1 check")
        .replace(/^(ruff|biome|cargo|go)-/, "$1 ")
        .replace(/-jupyter$/, "");
      return { id, run, canBeGate: false, requirement: null };
    });
}
