import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createHome, spawnCli } from "@/e2e/support/instance";
import { nodeRepo } from "@/e2e/support/node-project";
import { connectionsToPickFrom } from "@/server/core/models/pick-model";
import { PROVIDER_VARIABLES } from "@/server/core/models/providers";
import type { Outcome } from "@/server/core/run/outcome";
import { BRIEFS, FILES } from "./briefs";

const { values, positionals } = parseArgs({
  options: { minutes: { type: "string", default: "20" } },
  allowPositionals: true,
});
/** The providers' own variables, with or without a label, and those by which a cloud finds an identity. */
const MODEL_VARIABLE = new RegExp(
  `^(MILLWRIGHT_(MODEL|HARNESS)|OPENAI_|AWS_|AZURE_|GOOGLE_|${PROVIDER_VARIABLES.join("|")})`,
);

/** Prints a line of the table, and says whether the run ended as it must. */
async function tryBrief(name: string, brief: string): Promise<boolean> {
  const home = await createHome(
    Object.fromEntries(Object.entries(process.env).filter(([each]) => MODEL_VARIABLE.test(each))),
  );
  const file = join(home.home, "brief.md");
  await writeFile(file, brief);
  const started = Date.now();
  const { child } = await spawnCli(["run", "--repo", await nodeRepo(FILES), "--brief", file, "--yes", "--json"], home);
  child.stderr.pipe(process.stderr);
  const timer = setTimeout(() => child.kill("SIGINT"), Number(values.minutes) * 60_000);
  const { stdout, exitCode } = await child;
  clearTimeout(timer);
  await home.remove();

  const outcome = stdout ? (JSON.parse(stdout) as Outcome) : null;
  const status = outcome?.status ?? (exitCode === 130 ? "out of time" : `exit ${exitCode}`);
  const needs = outcome?.needs.map(({ title, detail }) => `${title}. ${detail}`).join(" ") ?? "";
  const cells = [
    name,
    status,
    Math.round((Date.now() - started) / 1000),
    outcome?.usage.inputTokens,
    outcome?.usage.outputTokens,
  ];
  console.log(`| ${[...cells, needs.replace(/[\s|]+/g, " ").slice(0, 200)].join(" | ")} |`);
  return status === "ready" || (status === "needs-human" && needs !== "");
}

const unknown = positionals.find((name) => !(name in BRIEFS));
if (unknown || connectionsToPickFrom(process.env).length === 0 || !(Number(values.minutes) > 0)) {
  console.error(
    `Set a provider's key or MILLWRIGHT_MODEL, and run: npm run try:model -- [--minutes N] [${Object.keys(BRIEFS).join("|")}]...`,
  );
  process.exit(1);
}
console.log(
  "| brief | outcome | seconds | tokens in | tokens out | what a person is told |\n| --- | --- | --- | --- | --- | --- |",
);
let allEnded = true;
for (const [name, brief] of Object.entries(BRIEFS)) {
  if (positionals.length === 0 || positionals.includes(name)) allEnded = (await tryBrief(name, brief)) && allEnded;
}
process.exit(allEnded ? 0 : 1);
