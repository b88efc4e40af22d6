import type { UngatedCheck } from "@/server/core/ci/ungated-check";
import type { ProposedSetup } from "@/server/core/ecosystems/ecosystem";
import { isCodePath } from "@/server/core/ecosystems/sources";
import { MillwrightError } from "@/server/core/errors";
import { MAX_SETTINGS_BYTES, parseSettings } from "@/server/core/settings/parse-settings";
import { pathsToRead, proposeSettings } from "@/server/core/settings/propose-settings";
import { isSettingsFile, type RepoSettings, SETTINGS_FILE } from "@/server/core/settings/repo-settings";
import { decodeText } from "@/server/core/text/decode-text";
import type { Repository } from "@/workers/git/repository";

/** millwright.yml at a commit. The set-up and gates that it leaves out are proposed from the repository's files. */
export async function readSettings(options: { repository: Repository; commit: string }): Promise<{
  settings: RepoSettings;
  proposed: boolean;
  hasCode: boolean;
  declaresRunUsd: boolean;
  ungated?: UngatedCheck[];
}> {
  const { repository, commit } = options;
  const paths = await repository.listFiles(commit);
  const files = paths.filter(isSettingsFile);
  if (files.length > 1) {
    throw new MillwrightError("invalid", `The repository has both ${files.join(" and ")}. Keep only millwright.yml.`);
  }
  const [file = SETTINGS_FILE] = files;
  const [texts, ownFiles] = await Promise.all([
    repository.readTexts(commit, pathsToRead(paths)),
    repository.readFiles(commit, [file]),
  ]);
  const text = decodeText(ownFiles.get(file) ?? new Uint8Array(), file);
  if (Buffer.byteLength(text) > MAX_SETTINGS_BYTES) {
    throw new MillwrightError(
      "invalid",
      `${file} is over ${MAX_SETTINGS_BYTES / 1_000} KB. Move long commands into scripts.`,
    );
  }
  const { settings, declared } = parseSettings({ file, text });
  const proposed = !declared.includes("gates");
  const declaredCommands = proposed ? null : settings.gates.map((gate) => gate.run).join("\n");
  const { setup: own, ...rest } = settings;
  const { ungated, ...proposal } = proposeSettings({
    paths,
    texts,
    declaredCommands,
    own: {
      setup: own,
      prepare: settings.prepare,
      services: declared.includes("services") ? settings.services : undefined,
      gates: proposed ? undefined : settings.gates,
    },
  });
  const setup = (own ?? proposal.setup)?.trim();
  // These finish the proposed set-up or point to what it installs, so they go with that.
  const withSetup: Partial<ProposedSetup> = own === undefined ? proposal : {};
  const packages = settings.packages ?? withSetup.packages;
  // `prepare: ""` asks for none.
  const prepare = [settings.prepare !== "" && withSetup.prepare, settings.prepare].filter(Boolean).join("\n");
  // These serve the proposed gates, so a project that declares its own gates gets none of them.
  const forGates = proposed && {
    gates: proposal.gates,
    ...(prepare && { prepare }),
    env: { ...withSetup.env, ...settings.env },
    services: declared.includes("services") ? settings.services : (withSetup.services ?? []),
  };
  return {
    settings: { ...rest, ...(setup && { setup }), ...(packages?.length && { packages }), ...forGates },
    proposed,
    hasCode: paths.some(isCodePath),
    declaresRunUsd: declared.includes("limits.runUsd"),
    ...(ungated.length > 0 && { ungated }),
  };
}
