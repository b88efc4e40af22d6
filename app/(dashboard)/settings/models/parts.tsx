import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useId } from "react";
import { type Inputs, type Outputs, trpcClient } from "@/app/_lib/trpc";
import { Input } from "@/app/_ui/inputs";
import { SUGGESTED_MODELS } from "./presets";

export type ModelsPageData = Outputs["models"]["settings"];

export function saveModels(change: Inputs["models"]["save"]): Promise<void> {
  return trpcClient.models.save.mutate(change);
}

/** For a button that saves at once. */
export function useSaveModels(): UseMutationResult<void, Error, Inputs["models"]["save"]> {
  return useMutation({ mutationFn: saveModels, meta: { success: "Saved" } });
}

/** Has a worker make one small call, and throws the reason if it fails. */
export async function testModel(model: string): Promise<void> {
  const result = await trpcClient.models.test.mutate({ model });
  if (!result.ok) throw new Error(result.reason);
}

export function ModelInput({
  suggestions = SUGGESTED_MODELS,
  ...props
}: ComponentProps<"input"> & { suggestions?: string[] }): ReactNode {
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
