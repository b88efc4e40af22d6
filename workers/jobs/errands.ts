import { isMillwrightError, MillwrightError } from "@/server/core/errors";
import { storable } from "@/server/core/text/storable";
import { chooseExecutor } from "@/server/models/choose-executor";
import { modelAccess } from "@/server/models/model-access";
import { redactText } from "@/server/platform/log/redact";
import type { ErrandAnswer, ErrandName, ErrandPayload, ErrandResult } from "@/server/platform/queue/errands";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";
import { readCredentials } from "@/server/projects/credentials";
import { findProject } from "@/server/projects/read-project";
import { testModel } from "@/workers/agent/test-model";
import { readSettings } from "@/workers/gates/read-settings";
import { openRepository } from "@/workers/git/open-repository";
import { probeOrigin } from "@/workers/git/probe-origin";
import { resolveOrigin } from "@/workers/git/resolve-origin";
import { checkSandbox } from "@/workers/sandbox/check-sandbox";
import { bundleWork } from "./building/bundle-work";
import { projectRepository } from "./context/project-repository";
import { checkForge, readForgeIssue } from "./forge/forge-errands";
import { gitCredentialsOf } from "./forge/project-forge";
import { fetchBrief } from "./planning/fetch-brief";
import { checkProject } from "./projects/check-project";
import { createProject } from "./projects/create-project";
import { startPreview } from "./projects/start-preview";
import { searchBundles } from "./upkeep/search-bundles";

const MAX_DIFF_BYTES = 2_000_000;

const ERRANDS: { [Name in ErrandName]: (payload: ErrandPayload<Name>) => Promise<ErrandResult<Name>> } = {
  "test-model": async ({ model, unsaved }) => testModel(await modelAccess(model, unsaved)),
  "fetch-brief": fetchBrief,
  "check-forge": checkForge,
  "check-out-work": bundleWork,
  "check-project": checkProject,
  "create-project": createProject,
  "start-preview": startPreview,
  "read-head": async ({ projectId }) => (await projectRepository(projectId)).fetch(),
  "read-forge-issue": readForgeIssue,
  "search-bundles": searchBundles,

  async "probe-origin"({ projectId, origin: given }) {
    const { origin, name } = resolveOrigin(given);
    await probeOrigin({ origin, credentials: await readCredentials(projectId) });
    return { origin, name };
  },

  async "check-readiness"({ projectId, origin }) {
    const known = await findProject(origin);
    const credentials = known
      ? await gitCredentialsOf(known)
      : projectId
        ? await readCredentials(projectId)
        : undefined;
    await probeOrigin({ origin, credentials });
    const repository = await openRepository({ origin, credentials });
    const { commit } = await repository.fetch();
    if (commit) await readSettings({ repository, commit });
    for (const role of ["planner", "plan-reviewer", "coder", "reviewer", "verifier"]) await chooseExecutor({ role });
    const sandbox = await checkSandbox();
    if (!sandbox.ok) throw new MillwrightError("unavailable", `${sandbox.problem} ${sandbox.fix}`);
    return null;
  },

  async "read-diff"({ projectId, from, to, paths }) {
    const repository = await projectRepository(projectId, [from, to]);
    const [{ text, cut }, files] = await Promise.all([
      repository.diff(from, to, { paths, maxBytes: MAX_DIFF_BYTES }),
      repository.changes(from, to),
    ]);
    return {
      text: storable(redactText(text, await knownSecrets())),
      cut,
      files,
    };
  },
};

/** An error that a person can act on travels back as an answer, so that it keeps its code. */
export async function performErrand({ name, data }: { name: string; data: unknown }): Promise<ErrandAnswer> {
  try {
    return { result: await ERRANDS[name as ErrandName](data as never) };
  } catch (error) {
    if (!isMillwrightError(error)) throw error;
    // A token that a forge refuses must not read as the caller's own login having lapsed.
    const code = error.code === "unauthorized" ? "invalid" : error.code;
    return { code, message: redactText(error.message, await knownSecrets()) };
  }
}
