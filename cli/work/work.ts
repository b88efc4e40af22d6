import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { z } from "zod";
import { parseHarness } from "@/server/core/agents/harness";
import { type Image, mediaTypeOf } from "@/server/core/agents/turn";
import { MillwrightError } from "@/server/core/errors";
import { cleanBrief } from "@/server/core/run/plan/brief";
import { readStandardInput } from "../read-text-file";
import { type AttachOptions, attachFiles } from "../runs/attach-files";
import { type Client, withClient } from "../runs/client";
import { joinProject, originOf } from "../runs/join-project";
import { type Format, print } from "../runs/terminal";
import { describeAnswer, describeForShell, describeNext, parseWorkId } from "./describe-work";
import { takeNext } from "./take-next";

type FilingOptions = AttachOptions & { repo: string; yes?: boolean; follows?: string };

/** Files a brief without following its run. */
export async function fileBrief(client: Client, options: FilingOptions, given: string): Promise<string> {
  const { repo, yes, follows } = options;
  const text = cleanBrief(given);
  const projectId = await joinProject(client, originOf(repo));
  const brief = await attachFiles(client, { projectId }, { ...options, text });
  return (await client.briefs.file.mutate({ projectId, brief, follows, autoSign: yes })).runId;
}

export async function file(options: FilingOptions): Promise<void> {
  const brief = await readStandardInput();
  console.log(await withClient({ worker: true }, (client) => fileBrief(client, options, brief)));
}

export async function list({ run: runId, ...format }: Format & { run?: string }): Promise<void> {
  const openWork = await withClient({ worker: false }, (client) => client.attended.list.query({ runId }));
  const lines = openWork.map(({ runId, role, issue, holder }) => {
    const state = holder ? `${runId}/${holder.number}, held by ${holder.by.name} as ${holder.context}` : "free";
    return [runId, role, issue ?? "-", state].join("\t");
  });
  print(openWork, format, () => lines.join("\n") || "No attended work is open.");
}

export async function next(
  options: Format & { run?: string; role?: string; context: string; ownWork?: boolean; leaseMinutes?: number },
): Promise<void> {
  const { run: runId, json, ...filter } = options;
  const answer = await withClient({ worker: true }, async (client) => {
    for (;;) {
      const taken = await takeNext(client, { ...filter, runId });
      // Leaving sooner would stop this command's own worker in the middle of the gates.
      if (taken.work || taken.outcome || taken.stillHeld || taken.forAnotherContext.length > 0 || !runId) return taken;
    }
  });
  print(answer, { json }, (next) => (next.work ? describeForShell(next.work) : describeNext(next)));
  if (!answer.work) process.exitCode = 2;
}

export async function show(id: string, format: Format): Promise<void> {
  const held = parseWorkId(id);
  print(await withClient({ worker: false }, (client) => client.attended.read.query(held)), format, describeForShell);
}

/** With `field`, standard input is that field's text, so that a script or a file needs no escaping. */
async function readInput(given: string | undefined, field?: string): Promise<Record<string, z.core.util.JSONType>> {
  if (field) return { ...(await readInput(given ?? "{}")), [field]: await readStandardInput() };
  const text = given ?? (await readStandardInput());
  try {
    return JSON.parse(text);
  } catch {
    throw new MillwrightError(
      "invalid",
      'The input is not JSON. Give an object, such as {"path": "README.md"}, as the last argument or on standard input.',
    );
  }
}

/** A terminal cannot show an image, but an agent in it can open a file. Gives a line for each that says where it is. */
async function saveImages(images: Image[]): Promise<string[]> {
  if (images.length === 0) return [];
  const folder = await mkdtemp(join(tmpdir(), "millwright-images-"));
  return Promise.all(
    images.map(async (image, index) => {
      const path = join(
        folder,
        `${index + 1}-${image.name.replace(/\W+/g, "-").slice(0, 60)}.${basename(mediaTypeOf(image))}`,
      );
      await writeFile(path, image.base64, "base64");
      return `To see ${image.name}, open this file on your own machine: ${path}`;
    }),
  );
}

/** Without a tool, it submits the work. */
export async function call(
  id: string,
  tool: string | undefined,
  json: string | undefined,
  { text: field, ...format }: Format & { text?: string },
): Promise<void> {
  const request = { ...parseWorkId(id), tool, input: await readInput(json, field) };
  const answer = await withClient({ worker: true }, (client) => client.attended.useTool.mutate(request));
  const paths = format.json ? [] : await saveImages(answer.images ?? []);
  const next = tool || answer.isError ? [] : [`\`millwright work verdict ${request.runId}\` says what comes of it.`];
  print(answer, format, () => [describeAnswer(answer), ...paths, ...next].join("\n"));
  if (answer.isError) process.exitCode = 1;
}

export async function release(id: string): Promise<void> {
  const held = parseWorkId(id);
  await withClient({ worker: false }, (client) => client.attended.release.mutate(held));
}

export async function verdict(runId: string): Promise<void> {
  const found = await withClient({ worker: false }, (client) => client.attended.verdict.query({ runId }));
  console.log(JSON.stringify(found, null, 2));
}

export async function harness(text: string | undefined, { role }: { role: string }): Promise<void> {
  const chosen =
    text === undefined ? undefined : text === "unset" ? null : parseHarness(text, `"${text.slice(0, 100)}"`);
  const roles = await withClient({ worker: false }, async (client) => {
    if (chosen !== undefined) await client.harnesses.save.mutate({ role, harness: chosen });
    return client.harnesses.list.query();
  });
  for (const each of roles) console.log(`${each.role}\t${each.used.kind}`);
}
