import { z } from "zod";
import type { ListedModel } from "@/server/core/models/listed-model";
import type { ModelFacts } from "@/server/core/models/model-facts";
import { day, effortsAmong, maybe, modelName, title, tokens } from "./fields";
import { type ListSource, readPages } from "./list-source";

const supported = maybe(z.object({ supported: z.boolean() }).transform((ability) => ability.supported));
/** The names of the abilities that are supported. */
const supportedNames = maybe(
  z.record(z.string(), supported).transform((all) => Object.keys(all).filter((name) => all[name])),
);

const entry = z.object({
  id: modelName,
  display_name: title,
  created_at: day,
  lifecycle: maybe(z.enum(["deprecated", "retired"])),
  max_input_tokens: tokens,
  max_tokens: tokens,
  capabilities: maybe(
    z.object({ image_input: supported, effort: supportedNames, thinking: maybe(z.object({ types: supportedNames })) }),
  ),
});

function thinkingOf({ thinking, effort = [] }: NonNullable<z.infer<typeof entry>["capabilities"]>): ModelFacts {
  const types = thinking?.types;
  if (!types) return {};
  if (!types.includes("adaptive")) return { thinking: types.includes("enabled") ? "budget" : "none" };
  return { thinking: "effort", efforts: effortsAmong(effort, types.includes("disabled")) };
}

export async function listAnthropic(source: ListSource): Promise<ListedModel[] | null> {
  const listAt = (query: string): Promise<z.infer<typeof entry>[] | null> =>
    readPages(source, {
      url: `${source.root}/models?limit=1000${query}`,
      headers: { "anthropic-version": "2023-06-01" },
      field: "data",
      entry,
      next: (page) => ["after_id", page.has_more && page.last_id],
    });
  // Retired models are listed only on request, which a gateway may refuse.
  const entries =
    (await listAt("&lifecycle[]=active&lifecycle[]=deprecated&lifecycle[]=retired")) ?? (await listAt(""));
  return (
    entries?.map(({ capabilities, ...model }) => ({
      name: model.id,
      title: model.display_name,
      releasedOn: model.created_at,
      stage: model.lifecycle,
      facts: {
        window: model.max_input_tokens,
        outputLimit: model.max_tokens,
        seesImages: capabilities?.image_input,
        ...(capabilities && { callsTools: true, ...thinkingOf(capabilities) }),
      },
    })) ?? null
  );
}
