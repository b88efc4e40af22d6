import { MillwrightError } from "@/server/core/errors";
import { MAX_SETTINGS_BYTES, parseSettings } from "@/server/core/proof/parse-settings";
import { informsProposal, proposeSettings } from "@/server/core/proof/propose-settings";
import { isCodePath } from "@/server/core/proof/test-paths";
import type { RepoSettings } from "@/server/core/repo-settings";
import type { Repository } from "@/workers/git/repository";
import { readTexts } from "./read-texts";

/** millwright.yml at a commit. The set-up and gates that it leaves out are proposed from the repository's files. */
export async function readSettings(options: {
  repository: Repository;
  commit: string;
}): Promise<{ settings: RepoSettings; proposed: boolean; hasCode: boolean; declaresRunUsd: boolean }> {
  const { repository, commit } = options;
  const paths = await repository.listFiles(commit);
  const files = paths.filter((path) => /^millwright\.ya?ml$/i.test(path));
  if (files.length > 1) {
    throw new MillwrightError("invalid", `The repository has both ${files.join(" and ")}. Keep only millwright.yml.`);
  }
  const texts = await readTexts(repository, commit, [...files, ...paths.filter(informsProposal)]);
  const [file = "millwright.yml"] = files;
  const text = texts.get(file) ?? "";
  if (Buffer.byteLength(text) > MAX_SETTINGS_BYTES) {
    throw new MillwrightError(
      "invalid",
      `${file} is over ${MAX_SETTINGS_BYTES / 1_000} KB. Move long commands into scripts.`,
    );
  }
  const { settings, declared } = parseSettings({ file, text });
  const proposed = !declared.includes("gates");
  const declaredCommands = proposed ? null : settings.gates.map((gate) => gate.run).join("\n");
  const proposal = proposeSettings({ paths, texts, declaredCommands });
  const { setup: own, ...rest } = settings;
  const setup = (own ?? proposal.setup)?.trim();
  return {
    settings: { ...rest, ...(setup && { setup }), gates: proposed ? proposal.gates : settings.gates },
    proposed,
    hasCode: paths.some(isCodePath),
    declaresRunUsd: declared.includes("limits.runUsd"),
  };
}
