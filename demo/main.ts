import { randomBytes } from "node:crypto";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { withInterruption } from "@/cli/instance/interruption";
import { offerToInstall } from "@/cli/instance/offer-to-install";
import { startInstance } from "@/cli/instance/start-instance";
import { rootRouter } from "@/server/api/root-router";
import { messageOf } from "@/server/core/errors";
import { PROVIDER_VARIABLES } from "@/server/core/models/providers";
import { prisma } from "@/server/platform/db/prisma";
import { setSetting } from "@/server/platform/settings/change-setting";
import { redeemLink } from "@/server/team/redeem-link";
import { BRIEF, demoScript } from "./demo-script";
import { makeSample } from "./make-sample";
import { paceModel } from "./pace-model";
import { startScriptedModel } from "./scripted-model/start-scripted-model";

const NOTICE =
  "Demo: the model is scripted, and its tokens and prices are made up. The sandboxes, tests and merge are real.";
const PERSON = { name: "Demo Owner", email: "demo@example.com" };
const WORD_MS = 70;
/** Nothing of the person's own instance, and no key of theirs, reaches the demo. */
const LEFT_OUT = new RegExp(`^((DATABASE|REDIS|MILLWRIGHT)_URL$|${PROVIDER_VARIABLES.join("|")})`);

async function fileSample({
  setupUrl,
  password,
  origin,
  model,
}: Record<"setupUrl" | "password" | "origin" | "model", string>): Promise<string> {
  await redeemLink({ token: setupUrl.slice(setupUrl.lastIndexOf("/") + 1), password, ...PERSON });
  const actor = await prisma().user.findUniqueOrThrow({
    where: { email: PERSON.email },
    select: { id: true, name: true },
  });
  const api = rootRouter.createCaller({
    caller: { actor, role: "owner", projectIds: null, credential: { kind: "local" } },
  });
  await setSetting({ actor, key: "notice", value: NOTICE });
  const price = { inputPerMillion: 2, outputPerMillion: 10, cacheReadPerMillion: 0.2, cacheWritePerMillion: 2.5 };
  await api.models.save({ prices: { [model]: price } });
  const { projectId } = await api.projects.add({ origin });
  return (await api.briefs.file({ projectId, brief: BRIEF })).runId;
}

async function serveDemo({ port, interrupted }: { port: number; interrupted: Promise<unknown> }): Promise<void> {
  const undo: (() => unknown)[] = [];
  try {
    const folder = await mkdtemp(join(tmpdir(), "millwright-demo-"));
    undo.push(() => rm(folder, { recursive: true, force: true }));
    // Under root, Postgres and the sandboxes run as another user, who must be able to pass through.
    await chmod(folder, 0o711);
    const model = await startScriptedModel(demoScript);
    undo.push(model.close);
    const paced = await paceModel({ url: model.url, pause: () => sleep(WORD_MS) });
    undo.push(paced.close);
    // The web app and the worker inherit this process's environment.
    for (const name of Object.keys(process.env)) if (LEFT_OUT.test(name)) delete process.env[name];
    Object.assign(process.env, model.env(), { ANTHROPIC_BASE_URL: paced.url, MILLWRIGHT_HOME: join(folder, "home") });
    const { url, setupUrl, stop } = await startInstance({ port });
    undo.push(stop);
    const password = randomBytes(6).toString("hex");
    const origin = await makeSample(folder);
    const runId = await fileSample({ setupUrl: setupUrl ?? "", password, origin, model: model.access().id });
    console.log(`${NOTICE}

  Open      ${url}/runs/${runId}
  E-mail    ${PERSON.email}
  Password  ${password}

Sign the plan, and watch. The sample repository is ${origin}. Ctrl+C stops the demo and removes all of it.`);
    await interrupted;
  } finally {
    for (const step of undo.reverse()) await step();
  }
}

try {
  const { port } = parseArgs({ options: { port: { type: "string", default: "0" } } }).values;
  await offerToInstall(["git", "postgres", ...(process.platform === "linux" ? (["bubblewrap", "perl"] as const) : [])]);
  await withInterruption((interrupted) => serveDemo({ port: Number(port), interrupted }));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
process.exit();
