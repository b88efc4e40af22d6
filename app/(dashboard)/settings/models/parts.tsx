import type { ComponentProps, ReactNode } from "react";
import { type Inputs, type Outputs, trpcClient } from "@/app/_lib/trpc";
import { Input } from "@/app/_ui/inputs";
import { PROVIDER_TABLE } from "@/server/core/models/providers";

export type ModelsPageData = Outputs["models"]["settings"];
export type Connection = ModelsPageData["connections"][number];

const SUGGESTIONS = "listed-models";
export const EXACT_TEXT = { autoComplete: "off", autoCapitalize: "none", spellCheck: false };

export async function saveModels(change: Inputs["models"]["save"]): Promise<void> {
  await trpcClient.models.save.mutate(change);
}

export function titleOf({ provider, label }: Pick<Connection, "provider" | "label">): string {
  const title = provider === "openai-compatible" ? "Compatible server" : PROVIDER_TABLE[provider].title;
  return label ? `${title} (${label})` : title;
}

/** One list serves every `ModelInput` of the page, since it may hold hundreds. */
export function ModelSuggestions({ ids }: { ids: string[] }): ReactNode {
  return (
    <datalist id={SUGGESTIONS}>
      {ids.map((id) => (
        <option key={id} value={id} />
      ))}
    </datalist>
  );
}

export function ModelInput(props: ComponentProps<"input">): ReactNode {
  return <Input list={SUGGESTIONS} {...EXACT_TEXT} placeholder="provider:name" {...props} />;
}
