import { statfs } from "node:fs/promises";
import { MillwrightError, messageOf, needsPerson } from "@/server/core/errors";
import { describePick, NO_MODEL } from "@/server/core/models/pick-model";
import { type NameProblem, nameProblem } from "@/server/core/models/unknown-name";
import { modelAccess } from "@/server/models/model-access";
import { modelUses, readModelSettings } from "@/server/models/model-settings";
import { pickAfresh } from "@/server/models/pick-default";
import { offeredConnections, pickedModel } from "@/server/models/picked-model";
import { pool } from "@/server/platform/db/pool";
import { homeDir } from "@/server/platform/paths";
import { gitProblem, isOlder, MICROMAMBA_GUIDE, versionOf } from "@/server/platform/system-packages";
import { listModels } from "@/workers/agent/model/list-models";
import { checkSandbox } from "@/workers/sandbox/check-sandbox";
import { checkHome } from "../instance/check-home";
import { withInterruption } from "../instance/interruption";
import { openDatabase } from "../instance/open-database";
import type { HeldPostgres } from "../instance/postgres/hold-postgres";

/** A check that fails throws, with the fix in its message. A warning names what only some commands need. */
type Diagnosis = { ok: string } | { warning: string };

const MIN_FREE_GB = 2;

function requireVersion({ name, found, oldest, fix }: Record<"name" | "found" | "oldest" | "fix", string>): Diagnosis {
  if (!isOlder(found, oldest)) return { ok: found };
  throw new MillwrightError("unavailable", `${name} ${found} is older than ${oldest}. ${fix}`);
}

async function node(): Promise<Diagnosis> {
  const fix = "Install a later one from https://nodejs.org.";
  return requireVersion({ name: "Node", found: process.versions.node, oldest: "20.19", fix });
}

async function git(): Promise<Diagnosis> {
  const found = versionOf("git");
  const problem = gitProblem(found);
  if (problem) throw new MillwrightError("unavailable", problem);
  return { ok: `${found}` };
}

async function micromamba(): Promise<Diagnosis> {
  const purpose = "installs the toolchains and programs that a project needs and this machine lacks";
  if (process.env.MILLWRIGHT_CONDA === "off") return { ok: "not used, as MILLWRIGHT_CONDA is off" };
  const found = versionOf("micromamba");
  if (found) return { ok: `${found}; ${purpose}` };
  return { warning: `It is not on the PATH. It ${purpose}. Install it as ${MICROMAMBA_GUIDE} says.` };
}

async function home(): Promise<Diagnosis> {
  checkHome();
  return { ok: homeDir() };
}

async function disk(): Promise<Diagnosis> {
  const { bavail, bsize } = await statfs(homeDir());
  const free = (bavail * bsize) / 1e9;
  if (free >= MIN_FREE_GB) return { ok: `${Math.floor(free)} GB free` };
  throw new MillwrightError(
    "unavailable",
    `Only ${free.toFixed(1)} GB is free. Free at least ${MIN_FREE_GB} GB, or move MILLWRIGHT_HOME to a larger disk.`,
  );
}

async function postgres(): Promise<Diagnosis> {
  const { rows } = await pool().query<{ server_version: string }>("SHOW server_version");
  const found = rows[0]?.server_version.split(" ")[0] ?? "";
  return requireVersion({ name: "Postgres", found, oldest: "14", fix: "Upgrade the server that DATABASE_URL names." });
}

async function sandbox(): Promise<Diagnosis> {
  const check = await checkSandbox();
  return { ok: `${check.driver}; limits ${check.limits.join(", ")}` };
}

/** What a run would use in place of a default. Nothing is stored. */
async function pickable(): Promise<Diagnosis> {
  const offered = await offeredConnections();
  if (offered.length === 0) return { warning: NO_MODEL };
  return { ok: describePick((await pickedModel()) ?? (await pickAfresh(listModels)).id, offered) };
}

/** It throws where the provider refuses the credential. */
async function problemWith(id: string): Promise<NameProblem | null> {
  const access = await modelAccess(id);
  try {
    return nameProblem(access, await listModels(access));
  } catch (error) {
    if (needsPerson(error)) throw error;
    return { text: messageOf(error), isSure: false };
  }
}

async function model(): Promise<Diagnosis> {
  const settings = await readModelSettings();
  const ids = [...new Set(modelUses(settings).map(({ model: id }) => id))];
  const problems = await Promise.all(ids.map(problemWith));
  const text = [...new Set(problems.flatMap((problem) => problem?.text ?? []))].join(" ");
  if (problems.some((problem) => problem?.isSure)) throw new MillwrightError("invalid", text);
  if (text) return { warning: text };
  return settings.default || Object.keys(settings.roles).length > 0 ? { ok: ids.join(", ") } : pickable();
}

/** Prints the check's line, and says whether it passed. */
async function report(name: string, check: () => Promise<Diagnosis>): Promise<boolean> {
  const print = (mark: string, text: string): void => console.log(`${mark.padEnd(5)} ${name.padEnd(10)} ${text}`);
  try {
    const outcome = await check();
    if ("ok" in outcome) print("ok", outcome.ok);
    else print("warn", outcome.warning);
    return true;
  } catch (error) {
    print("FAIL", messageOf(error));
    process.exitCode = 1;
    return false;
  }
}

export function doctor(): Promise<void> {
  return withInterruption(async () => {
    await report("Node", node);
    await report("git", git);
    await report("micromamba", micromamba);
    if (!(await report("home", home))) return;
    await report("disk", disk);
    await report("sandbox", sandbox);
    let database: HeldPostgres | undefined;
    const reached = await report("Postgres", async () => {
      database = await openDatabase();
      return postgres();
    });
    if (reached) await report("model", model);
    await database?.release();
  });
}
