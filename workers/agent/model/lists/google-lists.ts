import { z } from "zod";
import type { ListedModel } from "@/server/core/models/listed-model";
import { flag, maybe, modelName, namesAnotherTask, title, tokens, words } from "./fields";
import { type ListSource, readPages } from "./list-source";

/** The last part of `models/NAME` or `publishers/MAKER/models/NAME`. */
const resourceName = z
  .string()
  .transform((name) => name.replace(/^.*?models\//, ""))
  .pipe(modelName);

const nextPage = (page: Record<string, unknown>): [string, unknown] => ["pageToken", page.nextPageToken];

const geminiEntry = z.object({
  name: resourceName,
  displayName: title,
  inputTokenLimit: tokens,
  outputTokenLimit: tokens,
  supportedGenerationMethods: words,
  thinking: flag,
});

export async function listGoogle(source: ListSource): Promise<ListedModel[] | null> {
  const url = `${source.root}/models?pageSize=1000`;
  const entries = await readPages(source, { url, field: "models", entry: geminiEntry, next: nextPage });
  // Google leaves out a flag that is false, and a gateway may leave out all of them.
  const statesThinking = entries?.some(({ thinking }) => thinking !== undefined);
  return (
    entries
      // Speech and pictures, too, are asked for with generateContent.
      ?.filter((model) => model.supportedGenerationMethods?.includes("generateContent") !== false)
      .filter(({ name }) => !namesAnotherTask(name))
      .map((model) => ({
        name: model.name,
        title: model.displayName,
        facts: {
          window: model.inputTokenLimit,
          outputLimit: model.outputTokenLimit,
          thinking: statesThinking && !model.thinking ? "none" : undefined,
        },
      })) ?? null
  );
}

const publisherEntry = z.object({
  name: resourceName,
  versionId: maybe(z.string().regex(/^\w{1,40}$/)),
  launchStage: maybe(z.string()),
  openSourceCategory: maybe(z.string()),
});

async function listPublisher(source: ListSource, maker: string): Promise<ListedModel[] | null> {
  const project = source.access.cloud?.project;
  const entries = await readPages(source, {
    url: `${source.root}/v1beta1/publishers/${maker}/models?pageSize=100`,
    // The list's path names no project, and a person's own sign-in is refused without one.
    headers: project ? { "x-goog-user-project": project } : undefined,
    field: "publisherModels",
    entry: publisherEntry,
    next: nextPage,
  });
  return (
    entries
      // An open model answers only once a person has deployed it.
      ?.filter(({ name, openSourceCategory = "" }) => !openSourceCategory.includes("OSS") && !namesAnotherTask(name))
      .map(({ name, versionId = "", launchStage = "" }) => ({
        // A version that is a date is a part of the name that a request gives.
        name: /^\d{8}$/.test(versionId) && !name.includes("@") ? `${name}@${versionId}` : name,
        stage: /PREVIEW|EXPERIMENTAL/.test(launchStage) ? "preview" : undefined,
        facts: { maker },
      })) ?? null
  );
}

export async function listVertex(source: ListSource): Promise<ListedModel[] | null> {
  const lists = await Promise.all(["google", "anthropic"].map((maker) => listPublisher(source, maker)));
  return lists.some(Boolean) ? lists.flatMap((list) => list ?? []) : null;
}
