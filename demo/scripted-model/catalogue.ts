import type { Provider } from "@/server/core/models/providers";

export interface ListedModel {
  name: string;
  /** Tokens of input and output together. */
  window: number;
  outputLimit: number;
  /** In lower case: `anthropic`, `google`, `amazon`. */
  maker: string;
  /** Whether it takes a level of effort, a number of tokens to think in, either, or neither. */
  thinking: "effort" | "budget" | "either" | "none";
  /** It thinks without being asked, and cannot be told not to. */
  alwaysThinks?: boolean;
  seesImages: boolean;
  callsTools: boolean;
  /** As `2026-03-01`. */
  released: string;
  /** Calls are refused. Only a provider that lists such models still lists it. */
  retired?: boolean;
}

/** What a test leaves out is as in `USUAL`. */
export type ModelEntry = Partial<ListedModel> & { name: string };

/** One list for every provider, or a list for some. The others keep their own. */
export type CatalogueOption = ModelEntry[] | Partial<Record<Provider, ModelEntry[]>>;

export interface Catalogue {
  /** With those that are retired. */
  all: ListedModel[];
  current: ListedModel[];
  /** Any name is served, unless the test gave a catalogue or the model is retired. */
  find(name: string): ListedModel | undefined;
}

const USUAL: Omit<ListedModel, "name" | "maker"> = {
  window: 200_000,
  outputLimit: 64_000,
  thinking: "either",
  seesImages: true,
  callsTools: true,
  released: "2026-06-01",
};

export const USUAL_MODELS: ModelEntry[] = [
  { name: "scripted" },
  { name: "scripted-strong", window: 1_000_000, outputLimit: 128_000, thinking: "effort", released: "2026-05-01" },
  { name: "scripted-mini", outputLimit: 32_000, thinking: "budget", released: "2025-10-01" },
  { name: "scripted-old", outputLimit: 8_192, thinking: "none", released: "2024-03-01", retired: true },
];

export function openCatalogue(own: { maker: string; models?: ModelEntry[] }, given?: ModelEntry[]): Catalogue {
  const complete = (entry: ModelEntry): ListedModel => ({ ...USUAL, maker: own.maker, ...entry });
  const all = (given ?? own.models ?? USUAL_MODELS).map(complete);
  return {
    all,
    current: all.filter(({ retired }) => !retired),
    find(name) {
      const model = all.find((listed) => listed.name === name) ?? (given ? undefined : complete({ name }));
      return model?.retired ? undefined : model;
    },
  };
}
