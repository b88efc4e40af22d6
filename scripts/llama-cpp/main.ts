import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { repeatedShare } from "@/bench/repeated-share";
import { makeRepo, tempDir } from "@/e2e/support/git-fixture";
import { messageOf } from "@/server/core/errors";
import { openRepository } from "@/workers/git/open-repository";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { CONVERSATIONS, converse, FILES, LONG_CONVERSATION, oneRequestHost, type Setting } from "./conversations";
import { OWN_TEMPLATE_CALLS, REAL_CALLS } from "./real-calls";
import { settings } from "./role-tasks";
import { startStandIn, type Verdict } from "./stand-in";
import { MODEL_NAME, startServer } from "./start-server";

const USAGE = `Usage: npm run check:llama-cpp -- MODEL.gguf [--templates DIR]
It needs llama-server on the PATH. DIR holds chat templates as .jinja files, to try beside the model's own.`;

type Result = "ok" | "skip" | "FAIL";

interface Report {
  summary: string;
  problems: string[];
}

function promptsOf(verdicts: Verdict[]): string[] {
  return verdicts.flatMap((verdict) => ("prompt" in verdict ? verdict.prompt : []));
}

async function switchesThinking(setting: Setting): Promise<boolean> {
  for (const effort of ["off", "high"] as const) {
    await converse(setting, [{ replies: [{ text: "Hm." }], effort }], oneRequestHost());
  }
  return new Set(promptsOf(setting.standIn.verdicts.splice(0))).size > 1;
}

async function holdConversations(setting: Setting): Promise<Report> {
  const problems: string[] = [];
  const prompts: Record<string, string[]> = {};
  for (const [name, hold] of Object.entries(CONVERSATIONS)) {
    const held = await hold(setting).catch(messageOf);
    const verdicts = setting.standIn.verdicts.splice(0);
    prompts[name] = promptsOf(verdicts);
    const lost = Array.isArray(held) ? held.find((text) => !promptsOf(verdicts).at(-1)?.includes(text)) : null;
    const refusal = verdicts.find((verdict) => "refusal" in verdict)?.refusal;
    const problem = refusal ?? (Array.isArray(held) ? lost && `The prompt lacks "${lost}".` : held);
    if (problem) problems.push(`${name}: ${problem}`);
  }
  const notes = [
    `${Object.values(prompts).flat().length} requests accepted`,
    `${Math.round(100 * repeatedShare(prompts[LONG_CONVERSATION] ?? []))}% of a long conversation cacheable`,
    (await switchesThinking(setting)) ? "effort changes the prompt" : "effort changes nothing",
  ];
  return { problems, summary: notes.join("; ") };
}

/** Prints a line for the template, and one for each problem. */
async function checkTemplate(workspace: Workspace, file: string, template?: string): Promise<Result> {
  const server = await startServer(file, template);
  const standIn = await startStandIn(server.url);
  try {
    const id = `llama-cpp:${MODEL_NAME}`;
    const hasTools = server.template.supports_tools;
    const { problems, summary }: Report = hasTools
      ? await holdConversations({ model: { id, baseUrl: standIn.url }, server, standIn, workspace })
      : { problems: [], summary: "this template has no tools, so no conversation was held" };
    for (const [name, check] of Object.entries({ ...REAL_CALLS, ...(!template && OWN_TEMPLATE_CALLS) })) {
      const problem = await check({ id, baseUrl: server.url }, server);
      if (problem) problems.push(`${name}: ${problem}`);
    }
    const result = problems.length > 0 ? "FAIL" : hasTools ? "ok" : "skip";
    console.log(`${result.padEnd(4)} ${basename(template ?? file)}: ${summary}`);
    for (const problem of problems) console.log(`       ${problem.replace(/\s+/g, " ").slice(0, 600)}`);
    return result;
  } finally {
    standIn.close();
    await server.stop();
  }
}

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({ options: { templates: { type: "string" } }, allowPositionals: true });
  const [file] = positionals;
  if (!file || positionals.length > 1) throw new Error("Name one model file.");
  const folder = values.templates;
  const templates = folder ? readdirSync(folder).filter((name) => /\.jinja$/i.test(name)) : [];
  if (folder && templates.length === 0) throw new Error(`${folder} has no .jinja file.`);

  process.env.MILLWRIGHT_HOME = tempDir();
  const repository = await openRepository({ origin: await makeRepo(FILES) });
  const commit = (await repository.fetch()).commit ?? "";
  const workspace = await openWorkspace({ repository, commit, settings, access: "write" });
  try {
    const results = [await checkTemplate(workspace, file)];
    for (const name of templates) results.push(await checkTemplate(workspace, file, join(folder ?? "", name)));
    if (!folder) console.log("Only the model's own template was tried. Name a folder of others with --templates.");
    return results.includes("ok") && !results.includes("FAIL") ? 0 : 1;
  } finally {
    await workspace.close();
  }
}

process.exit(
  await main().catch((error) => {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return 1;
  }),
);
