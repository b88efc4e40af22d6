import { asObject } from "@/server/core/ecosystems/read-config";
import { quote } from "@/server/core/text/quote";
import { asList, asText, type CiFiles, MAX_STEPS, readPlainText, readYaml } from "./ci-job";

export const PRE_COMMIT_FILE = ".pre-commit-config.yaml";

export interface Hook {
  id: string;
  /** A command that checks the whole project as the hook checks each file. Null where none is known. */
  run: string | null;
  /** The package on PyPI that has the hook's tool at the hook's version. */
  requirement: string | null;
}

/** A hook's own repository cannot be cloned in set-up, but these tools are on PyPI under their program's name. */
const KNOWN_HOOKS: Record<string, string> = {
  ruff: "ruff check",
  "ruff-check": "ruff check",
  "ruff-format": "ruff format --check",
  black: "black --check",
  isort: "isort --check",
  flake8: "flake8",
  codespell: "codespell",
  typos: "typos",
  yamllint: "yamllint",
};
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
        const isWhole = !takesFiles || !(hook.files || hook.exclude);
        return {
          id,
          run: isWhole ? [...entry, ...args, ...(takesFiles ? ["."] : [])].join(" ") : null,
          requirement: null,
        };
      }
      const command = Object.hasOwn(KNOWN_HOOKS, id) ? KNOWN_HOOKS[id] : undefined;
      const version = /^v?(\d+(\.\d+){1,3})$/.exec(frozen.get(asText(repo.rev)) ?? asText(repo.rev))?.[1];
      // With plug-ins, or on some files only, the hook is another check than the tool alone.
      const hasPlugins = asList(hook.additional_dependencies).some((name) => !/^tomli?\b/.test(asText(name)));
      if (!command || !version || hasPlugins || hook.files) return { id, run: null, requirement: null };
      return { id, run: [command, ...args, "."].join(" "), requirement: `${command.split(" ")[0]}==${version}` };
    });
}
