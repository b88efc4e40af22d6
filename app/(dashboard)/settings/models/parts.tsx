import { type ComponentProps, type ReactNode, useId } from "react";
import { type Inputs, type Outputs, trpcClient } from "@/app/_lib/trpc";
import { Input } from "@/app/_ui/inputs";
import { SUGGESTED_MODELS } from "./presets";

export type ModelsPageData = Outputs["models"]["settings"];

export function saveModels(change: Inputs["models"]["save"]): Promise<void> {
  return trpcClient.models.save.mutate(change);
}

type ModelInputProps = ComponentProps<"input"> & { suggestions?: string[] };

export function ModelInput({ suggestions = SUGGESTED_MODELS, ...props }: ModelInputProps): ReactNode {
  const list = useId();
  return (
    <>
      <Input
        list={list}
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        placeholder="provider:name"
        {...props}
      />
      <datalist id={list}>
        {suggestions.map((model) => (
          <option key={model} value={model} />
        ))}
      </datalist>
    </>
  );
}
