import { z } from "zod";
import { needsPerson } from "@/server/core/errors";
import { providerOf } from "@/server/core/models/endpoint";
import { type ListedModel, priceListRates } from "@/server/core/models/listed-model";
import { makerOf } from "@/server/core/models/maker";
import type { ModelFacts } from "@/server/core/models/model-facts";
import { day, effortsAmong, flag, isPast, maybe, modelName, namesAnotherTask, title, tokens, words } from "./fields";
import { type ListSource, readPages } from "./list-source";
import { listOllama } from "./ollama-list";

/** The price list may lack a model that is this much older than the newest that it knows. */
const PRICE_LIST_LAG_MS = 180 * 24 * 60 * 60_000;

/** OpenRouter gives dollars per token, as text, and -1 for a router whose price varies. */
const perMillion = z
  .string()
  .transform((text) => Number((Number(text) * 1e6).toPrecision(6)))
  .pipe(z.number().min(0).max(1e6));
const modalities = { input_modalities: words, output_modalities: words };

/** OpenAI's entry, with what each server that copies it has added. Any compatible server may give any of these. */
const entry = z.object({
  id: modelName,
  created: day,
  owned_by: maybe(z.string()),
  shutdown_date: day,
  // Mistral
  name: title,
  aliases: maybe(z.array(modelName)),
  deprecation: day,
  max_context_length: tokens,
  capabilities: maybe(z.object({ completion_chat: flag, function_calling: flag, vision: flag, reasoning: flag })),
  // DeepSeek
  context_window: tokens,
  max_output_tokens: tokens,
  effort: maybe(z.object({ supported_levels: z.array(z.unknown()) })),
  ...modalities,
  // OpenRouter
  context_length: tokens,
  expiration_date: day,
  architecture: maybe(z.object(modalities)),
  supported_parameters: words,
  top_provider: maybe(z.object({ context_length: tokens, max_completion_tokens: tokens })),
  reasoning: maybe(z.object({ mandatory: flag, supported_efforts: words })),
  benchmarks: maybe(z.object({ artificial_analysis: z.object({ coding_index: z.number() }) })),
  pricing: maybe(
    z.object({
      prompt: perMillion,
      completion: perMillion,
      input_cache_read: maybe(perMillion),
      input_cache_write: maybe(perMillion),
    }),
  ),
  // vLLM
  max_model_len: tokens,
  // llama.cpp, whose router gives each model a status
  status: z.unknown().optional(),
  meta: maybe(z.object({ n_ctx: tokens })),
});
type Entry = z.infer<typeof entry>;

function thinkingOf({ effort, reasoning, capabilities, supported_parameters: parameters }: Entry): ModelFacts {
  const levels = effort?.supported_levels ?? reasoning?.supported_efforts;
  if (levels) return { thinking: "effort", efforts: effortsAmong(levels, !reasoning?.mandatory) };
  const thinks = reasoning ? true : (capabilities?.reasoning ?? parameters?.includes("reasoning"));
  return thinks === undefined ? {} : { thinking: thinks ? "effort" : "none" };
}

function factsOf(model: Entry): ModelFacts {
  const { top_provider: top, capabilities } = model;
  const served = model.max_model_len ?? model.meta?.n_ctx ?? top?.context_length;
  return {
    window: served ?? model.context_length ?? model.context_window ?? model.max_context_length,
    outputLimit: top?.max_completion_tokens ?? model.max_output_tokens,
    callsTools: capabilities?.function_calling ?? model.supported_parameters?.includes("tools"),
    seesImages: capabilities?.vision ?? (model.architecture ?? model).input_modalities?.includes("image"),
    takesCacheMarks: model.pricing?.input_cache_write ? true : undefined,
    ...thinkingOf(model),
  };
}

function canChat(model: Entry): boolean {
  // OpenRouter lists its routes for batches like any model, but refuses every other call to them.
  if (model.id.endsWith(":batch")) return false;
  const stated =
    model.capabilities?.completion_chat ?? (model.architecture ?? model).output_modalities?.includes("text");
  // A server that was started with one model states its window, and the name may be anything.
  return stated ?? (Boolean(model.max_model_len ?? model.meta) || !namesAnotherTask(model.id));
}

/**
 * OpenAI's list does not say what a model does. But the price list has a price for the output of each of OpenAI's own
 * that can chat, but for the latest.
 */
function withoutUnpriced(entries: Entry[]): Entry[] {
  const isPriced = ({ id }: Entry): boolean => Boolean(priceListRates(`openai:${id}`)?.outputPerMillion);
  const isOpenAis = ({ owned_by: owner }: Entry): boolean => owner === "system" || owner === "openai-internal";
  const newestFirst = entries.toSorted((a, b) => (b.created ?? "").localeCompare(a.created ?? ""));
  const knownUntil = Date.parse(newestFirst.find(isPriced)?.created ?? "") - PRICE_LIST_LAG_MS;
  const isOld = ({ created = "" }: Entry): boolean => Date.parse(created) < knownUntil;
  return entries.filter((model) => !isOpenAis(model) || !isOld(model) || isPriced(model));
}

function stageOf({ shutdown_date: shutdown, deprecation, expiration_date: expiry }: Entry): ListedModel["stage"] {
  if (isPast(shutdown)) return "retired";
  return (shutdown ?? deprecation ?? expiry) ? "deprecated" : undefined;
}

const propsSchema = z.object({
  default_generation_settings: maybe(z.object({ n_ctx: tokens })),
  modalities: maybe(z.object({ vision: flag })),
  chat_template_caps: maybe(z.object({ supports_tools: flag })),
});

/** llama.cpp shares its window among its slots, and only `/props` gives one slot's. */
async function withServerProps(source: ListSource, model: ListedModel, isRouter: boolean): Promise<ListedModel> {
  const query = isRouter ? `?${new URLSearchParams({ model: model.name, autoload: "false" })}` : "";
  const page = await source.read(`${source.root.replace(/\/v1$/, "")}/props${query}`).catch((error) => {
    // Its list takes any key, so only this page shows a wrong one.
    if (needsPerson(error) && providerOf(source.access) === "llama-cpp") throw error;
  });
  const props = propsSchema.parse(page ?? {});
  const facts = {
    ...model.facts,
    window: props.default_generation_settings?.n_ctx ?? model.facts.window,
    seesImages: props.modalities?.vision,
    callsTools: props.chat_template_caps?.supports_tools,
  };
  return { ...model, takesAnyName: !isRouter, facts };
}

export async function listCompatible(source: ListSource): Promise<ListedModel[] | null> {
  const provider = providerOf(source.access);
  const listAt = (path: string): Promise<Entry[] | null> =>
    readPages(source, { url: `${source.root}${path}`, field: "data", entry });
  // OpenRouter's public list takes any key. This one checks it, and holds only what the account's settings allow.
  const entries = (provider === "openrouter" && (await listAt("/models/user"))) || (await listAt("/models"));
  if (!entries) return null;
  // Ollama's own models belong to "library". Its compatible list says nothing more of them.
  const isOllama = provider === "openai-compatible" && entries.some(({ owned_by: owner }) => owner === "library");
  const native = isOllama && (await listOllama(source));
  if (native) return native;

  const ids = new Set(entries.map(({ id }) => id));
  // Mistral lists each alias again, with the model's own name in `name`.
  const isAlias = ({ id, name = id, aliases }: Entry): boolean =>
    name !== id && ids.has(name) && aliases?.includes(name) === true;
  // Several servers give the time of the request as each model's date.
  const hasDates = new Set(entries.map(({ created }) => created)).size > 1;
  const models = (provider === "openai" ? withoutUnpriced(entries) : entries)
    .filter((model) => canChat(model) && !isAlias(model))
    .map(
      (model): ListedModel => ({
        name: model.id,
        title: model.name,
        aliases: model.aliases,
        releasedOn: hasDates ? model.created : undefined,
        stage: stageOf(model),
        price: model.pricing && {
          inputPerMillion: model.pricing.prompt,
          outputPerMillion: model.pricing.completion,
          cacheReadPerMillion: model.pricing.input_cache_read,
          cacheWritePerMillion: model.pricing.input_cache_write,
        },
        strength: model.benchmarks?.artificial_analysis.coding_index,
        facts: { ...factsOf(model), maker: makerOf(provider, model.id) },
      }),
    );
  if (provider !== "llama-cpp" && entries[0]?.owned_by !== "llamacpp") return models;
  return Promise.all(models.map((model) => withServerProps(source, model, entries[0]?.status !== undefined)));
}
