import { z } from "zod";
import { type ListedModel, priceListRates } from "@/server/core/models/listed-model";
import { makerOf } from "@/server/core/models/maker";
import { day, flag, isPast, maybe, modelName, namesAnotherTask, title, words } from "./fields";
import { type ListSource, readPages } from "./list-source";

const foundationEntry = z.object({
  modelId: modelName,
  modelName: title,
  inputModalities: words,
  outputModalities: words,
  responseStreamingSupported: flag,
  inferenceTypesSupported: words,
  modelLifecycle: maybe(z.object({ status: z.string(), startOfLifeTime: day, endOfLifeTime: day })),
});
type Foundation = z.infer<typeof foundationEntry>;

const profileEntry = z.object({
  inferenceProfileId: modelName,
  inferenceProfileArn: maybe(modelName),
  inferenceProfileName: title,
  createdAt: day,
  type: maybe(z.string()),
  models: z.array(z.object({ modelArn: z.string() })),
});

function canChat({ modelId, outputModalities, responseStreamingSupported }: Foundation): boolean {
  if (!outputModalities) return !namesAnotherTask(modelId);
  return outputModalities.join() === "TEXT" && responseStreamingSupported !== false;
}

function describe({ modelId, modelName: title, inputModalities, modelLifecycle: life }: Foundation): ListedModel {
  const maker = makerOf("bedrock", modelId);
  const { inputPerMillion = 0, cacheReadPerMillion = 0 } = priceListRates(`bedrock:${modelId}`) ?? {};
  const legacy = life?.status === "LEGACY" ? "deprecated" : undefined;
  return {
    name: modelId,
    title,
    releasedOn: life?.startOfLifeTime,
    stage: isPast(life?.endOfLifeTime) ? "retired" : legacy,
    facts: {
      maker,
      seesImages: inputModalities?.includes("IMAGE"),
      // Amazon's own models cache only up to a mark. The list does not say which can, but their prices do.
      takesCacheMarks: (maker === "amazon" && cacheReadPerMillion < inputPerMillion) || undefined,
    },
  };
}

/** Most models are called through an inference profile, which says little but which model is behind it. */
export async function listBedrock(source: ListSource): Promise<ListedModel[] | null> {
  const root = source.root.replace(/^https:\/\/bedrock-runtime(?=(-fips)?\.)/, "https://bedrock");
  const profilesOf = (type: string): Promise<z.infer<typeof profileEntry>[] | null> =>
    readPages(source, {
      url: `${root}/inference-profiles?maxResults=1000&type=${type}`,
      field: "inferenceProfileSummaries",
      entry: profileEntry,
      next: (page) => ["nextToken", page.nextToken],
    });
  const [foundations, ...profiles] = await Promise.all([
    readPages(source, { url: `${root}/foundation-models`, field: "modelSummaries", entry: foundationEntry }),
    profilesOf("SYSTEM_DEFINED"),
    profilesOf("APPLICATION"),
  ]);
  if (!foundations && !profiles.some(Boolean)) return null;

  const direct = (foundations ?? []).filter((model) => model.inferenceTypesSupported?.includes("ON_DEMAND") !== false);
  const routed = profiles
    .flatMap((list) => list ?? [])
    .flatMap((profile): ListedModel[] => {
      const modelId = profile.models[0]?.modelArn.split("/").at(-1) ?? "";
      const behind =
        foundations?.find((model) => model.modelId === modelId) ?? foundationEntry.safeParse({ modelId }).data;
      if (!behind || !canChat(behind)) return [];
      const model = describe(behind);
      const { inferenceProfileId: id, inferenceProfileArn: arn = id, inferenceProfileName: title } = profile;
      // An account's own profile is called by its ARN, and its date says nothing of its model.
      if (profile.type === "APPLICATION") return [{ ...model, name: arn, title, basedOn: modelId }];
      return [{ ...model, name: id, aliases: [arn], title, releasedOn: model.releasedOn ?? profile.createdAt }];
    });
  return [...routed, ...direct.filter(canChat).map(describe)];
}
