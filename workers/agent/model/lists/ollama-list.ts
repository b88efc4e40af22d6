import PQueue from "p-queue";
import { z } from "zod";
import type { ListedModel } from "@/server/core/models/listed-model";
import { maybe, modelName, tokens, words } from "./fields";
import { entriesOf, type ListSource, readPages } from "./list-source";

const SHOWN_AT_ONCE = 8;

const pulledEntry = z.object({
  name: modelName,
  /** Set where the model runs in Ollama's cloud. */
  remote_host: maybe(z.string()),
  details: maybe(z.object({ parameter_size: maybe(z.string()) })),
});
const loadedEntry = z.object({ name: z.string(), context_length: tokens });
const shownSchema = z.object({
  parameters: maybe(z.string()),
  capabilities: words,
  model_info: maybe(z.record(z.string(), z.unknown())),
});

const nativeRoot = ({ root }: ListSource): string => `${root.replace(/\/v1$/, "")}/api`;

/** The window of each model that is in memory. */
export async function loadedWindows(source: ListSource): Promise<Map<string, number | undefined>> {
  const loaded = entriesOf((await source.read(`${nativeRoot(source)}/ps`))?.models, loadedEntry);
  return new Map(loaded.map((model) => [model.name, model.context_length]));
}

/** Ollama chooses a window as it loads a model, by its settings and its memory. A request with no prompt only loads. */
export async function loadForWindow(source: ListSource, model: string): Promise<number | undefined> {
  await source.read(`${nativeRoot(source)}/generate`, { body: { model, stream: false } });
  return (await loadedWindows(source)).get(model);
}

async function describe(
  source: ListSource,
  { name, remote_host: isRemote, details }: z.infer<typeof pulledEntry>,
  loadedWindow?: number,
): Promise<ListedModel[]> {
  // A model whose files are damaged must not hide the others.
  const shown = await source.read(`${nativeRoot(source)}/show`, { body: { model: name } }).catch(() => null);
  const { parameters = "", capabilities, model_info: info = {} } = shownSchema.parse(shown ?? {});
  if (capabilities?.includes("completion") === false) return [];
  const trained = tokens.parse(info[`${info["general.architecture"]}.context_length`]);
  const asked = tokens.parse(Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1]));
  const [, size, unit = ""] = /^([\d.]+)([MBT])$/.exec(details?.parameter_size ?? "") ?? [];
  const thinks = capabilities?.includes("thinking");
  return [
    {
      name,
      // With none, a model in the cloud is not proposed before one on the person's own machine.
      strength: size && !isRemote ? Number(size) * 1000 ** ("MBT".indexOf(unit) - 1) : undefined,
      windowIsSetOnLoad: !isRemote,
      facts: {
        window: isRemote ? trained : (loadedWindow ?? (asked && Math.min(asked, trained ?? asked))),
        callsTools: capabilities?.includes("tools"),
        seesImages: capabilities?.includes("vision"),
        thinking: capabilities && (thinks ? "effort" : "none"),
      },
    },
  ];
}

/** A model's window is the one that it runs with. It is unknown until the model is loaded, unless its file sets one. */
export async function listOllama(source: ListSource): Promise<ListedModel[] | null> {
  const pulled = await readPages(source, { url: `${nativeRoot(source)}/tags`, field: "models", entry: pulledEntry });
  if (!pulled) return null;
  const windows = await loadedWindows(source);
  const tasks = pulled.map((model) => () => describe(source, model, windows.get(model.name)));
  return (await new PQueue({ concurrency: SHOWN_AT_ONCE }).addAll(tasks)).flat();
}
