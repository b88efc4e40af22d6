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
const REWRITES = /^(-w|--(fix|fix-only|unsafe-fixes|show-fixes|write-changes|exit-non-zero-on-\w+))$/;

export function readHooks(files: CiFiles): Hook[] {
  const text = readPlainText(files, PRE_COMMIT_FILE) ?? "";
  const config = readYaml(files, PRE_COMMIT_FILE);
  const repos = asList(config.repos).slice(0, MAX_STEPS).map(asObject);
  const frozen = new Map([...text.matchAll(/\b(\w{40})["']? +# *frozen: *(\S+)/g)].map(([, rev, tag]) => [rev, tag]));
  return repos
    .filter(({ repo }) => repo !== "meta")
    .flatMap((repo) =>
      asList(repo.hooks)
        .slice(0, MAX_STEPS)
        .map((hook) => ({ repo, hook: asObject(hook) })),
    )
    .filter(
      ({ hook }) =>
        asText(hook.id) && asList(hook.stages ?? "commit").some((stage) => /^(pre-)?commit$/.test(asText(stage))),
    )
    .slice(0, MAX_STEPS)
    .map(({ repo, hook }) => {
      const id = asText(hook.id);
      const args = asList(hook.args)
        .map(asText)
        .filter((arg) => !REWRITES.test(arg))
        .map(quote);
      if (repo.repo === "local") {
        const entry = asText(hook.entry)
          .trim()
          .split(/\s+/)
          .filter((word) => !REWRITES.test(word));
        const takesFiles = hook.pass_filenames !== "false" && !/^(npm|pnpm|yarn|bun) /.test(entry.join(" "));
        const run = [...entry, ...args, ...(takesFiles ? ["."] : [])].join(" ");
        return { id, run, canBeGate: !takesFiles || !(hook.files || hook.exclude), requirement: null };
      }
      const version = /^v?(\d+(\.\d+){1,3})$/.exec(frozen.get(asText(repo.rev)) ?? asText(repo.rev))?.[1];
      if (ON_PYPI.test(id) && version && !hook.files) {
        return { id, run: [id, ...args, "."].join(" "), canBeGate: true, requirement: `${id}==${version}` };
      }
      const run = quote(id)
        .replace(/^(ruff|ty)$/, "$1 check")
        .replace(/^(ruff|biome|cargo|go)-/, "$1 ")
        .replace(/-jupyter$/, "");
      return { id, run, canBeGate: false, requirement: null };
    });
}
