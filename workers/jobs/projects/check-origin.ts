import { existsSync } from "node:fs";
import { z } from "zod";
import { readCredentials } from "@/server/projects/project-secrets";
import { findProject } from "@/server/projects/read-project";
import { readSettings } from "@/workers/gates/read-settings";
import { probeOrigin } from "@/workers/git/connect-remote";
import { openRepository } from "@/workers/git/open-repository";
import { resolveOrigin } from "@/workers/git/resolve-origin";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { probeObstacle, projectObstacle } from "@/workers/jobs/context/reach-project";
import { gitCredentialsOf } from "@/workers/jobs/forge/project-forge";
import { defineJob } from "@/workers/runtime/define-job";
import { checkSandbox } from "@/workers/sandbox/check-sandbox";
import { checkModels } from "./check-models";

/** The project may not have been added yet. Its credentials are then already stored under its id. */
const payload = z.object({ projectId: z.string(), origin: z.string() });

type NamedOrigin = z.infer<typeof payload>;

async function credentialsFor({ projectId, origin }: NamedOrigin): ReturnType<typeof gitCredentialsOf> {
  const known = await findProject(origin);
  return known ? gitCredentialsOf(known) : readCredentials(projectId);
}

async function obstacle({ projectId, origin: given }: NamedOrigin): Promise<string | null> {
  const { kind, origin } = resolveOrigin(given);
  if (kind === "path") return existsSync(origin) ? null : `There is no folder at ${origin}.`;
  return probeObstacle({ origin, credentials: await credentialsFor({ projectId, origin }) });
}

/** Gives the origin as it should be stored, if it can be read. */
export const checkOrigin = defineJob({
  payload,
  obstacle,
  async run({ projectId, origin: given }): Promise<{ origin: string; name: string }> {
    const { origin, name } = resolveOrigin(given);
    await probeOrigin({ origin, credentials: await readCredentials(projectId) });
    return { origin, name };
  },
});

/** Finds what would stop a run at once: no sandbox, no model, or an origin or a millwright.yml that cannot be read. */
export const checkReadiness = defineJob({
  payload,
  obstacle,
  async run(named): Promise<{ modelNote?: string }> {
    const options = { origin: named.origin, credentials: await credentialsFor(named) };
    await probeOrigin(options);
    const repository = await openRepository(options);
    const { commit } = await repository.fetch();
    if (commit) await readSettings({ repository, commit });
    await checkSandbox();
    return { modelNote: await checkModels() };
  },
});

/** Fetches the default branch with the project's credentials. */
export const readHead = defineJob({
  payload: z.object({ projectId: z.string() }),
  obstacle: projectObstacle,
  run: async ({ projectId }): Promise<{ branch: string; commit: string | null }> =>
    (await projectRepository(projectId)).fetch(),
});
