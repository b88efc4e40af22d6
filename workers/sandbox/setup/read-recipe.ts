import { MillwrightError } from "@/server/core/errors";
import { sandboxLimitsSchema } from "@/server/core/settings/service";
import { chooseDriver } from "@/workers/sandbox/drivers/choose-driver";
import { HOME } from "@/workers/sandbox/drivers/driver";
import { findEngine } from "@/workers/sandbox/drivers/engine";
import type { Startup } from "@/workers/sandbox/with-sandbox";
import { type Listing, listTree, listTreeFrom } from "@/workers/sandbox/workspace/list-tree";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { compareVersions, readDevcontainerImage, readToolchainPins } from "./read-toolchain-pins";

const VIRTUALENV = `${HOME}/.venv`;
const PYTHON_COMMAND = /\b(pip3?|uv|poetry|pipenv|python[\d.]*)\b/;
const PYTHON_MANIFEST = /^(pyproject\.toml|setup\.py|requirements.*)$/;

/** All that is decided about a workspace before any sandbox starts. */
export interface Recipe {
  options: WorkspaceOptions;
  listing: Listing;
  shared: Listing | undefined;
  startup: Startup;
  /** For every command. The repository's own variables go on top. */
  env: Record<string, string>;
  missingToolchains: string[];
  warnings: string[];
}

export async function readRecipe(options: WorkspaceOptions): Promise<Recipe> {
  const { repository, commit, sharedCommit, settings } = options;
  checkNames(options);
  const shared = sharedCommit ? await listTree(repository, sharedCommit) : undefined;
  const listing = await (shared ? listTreeFrom(shared, commit) : listTree(repository, commit));
  const wanted = await readToolchainPins(listing, settings.env);
  const warnings: string[] = [];
  let image = options.image ?? settings.image;
  // From the shared commit, so that a coder cannot choose the image that its own work is judged in.
  const suggested = image ? undefined : await readDevcontainerImage(shared ?? listing);
  if (suggested && process.env.MILLWRIGHT_SANDBOX !== "bubblewrap" && findEngine()) image = suggested;
  else if (suggested) {
    warnings.push(
      `The devcontainer's image ${suggested} needs Docker or Podman, so this machine's toolchains are used.`,
    );
  }
  const driver = await chooseDriver({ image, wanted });
  const { missing, near } = compareVersions(wanted, driver);

  const { setup } = settings;
  const python = setup && (PYTHON_COMMAND.test(setup) || listing.manifests.some((path) => PYTHON_MANIFEST.test(path)));
  const ownPrograms = [VIRTUALENV, `${HOME}/.local`, `${HOME}/go`, `${HOME}/.cargo`].map((folder) => `${folder}/bin`);
  const env = {
    ...driver.env,
    PATH: [...ownPrograms, driver.env.PATH].join(":"),
    ...{ CI: "true", LANG: "C.UTF-8", SHELL: "/bin/bash", TERM: "dumb", HUSKY: "0", GOFLAGS: "-modcacherw" },
    ...{ npm_config_cache: "/tmp/.npm", npm_config_update_notifier: "false", PIP_DISABLE_PIP_VERSION_CHECK: "1" },
    // Python trusts bytecode whose source has the same size and second, which a quick edit can leave unchanged.
    ...{ PYTHONDONTWRITEBYTECODE: "1", UV_CACHE_DIR: "/tmp/.uv", UV_LINK_MODE: "copy", UV_PYTHON_DOWNLOADS: "never" },
    ...(python && { VIRTUAL_ENV: VIRTUALENV, UV_PROJECT_ENVIRONMENT: VIRTUALENV, UV_PYTHON: VIRTUALENV }),
  };
  const limits = sandboxLimitsSchema.parse({ ...settings.sandbox, ...options.limits });
  const startup = { driver, limits };
  warnings.push(...near);
  return { options, listing, shared, startup, env, missingToolchains: missing, warnings };
}

function checkNames({ references = [], registries = [] }: WorkspaceOptions): void {
  const reference = references.find(({ name }) => !/^\w[\w.-]{0,99}$/.test(name));
  if (reference) {
    throw new MillwrightError(
      "invalid",
      `"${reference.name}" cannot name a reference. Use letters, digits and dashes.`,
    );
  }
  if (registries.some(({ url }) => !/^https?:\/\/[^@/]+(\/|$)/.test(url) || !URL.canParse(url))) {
    throw new MillwrightError("invalid", "A registry's URL starts with https:// or http://, and holds no password.");
  }
}
