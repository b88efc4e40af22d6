import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import { trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { EditSection } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Field } from "@/app/_ui/inputs";
import { BUILT_IN } from "@/server/core/library/roles";
import { ModelInput, type ModelsPageData, saveModels } from "./parts";

/** Has a worker make one small call, and throws the reason if it fails. */
async function testModel(model: string): Promise<void> {
  const result = await trpcClient.models.test.mutate({ model });
  if (!result.ok) throw new Error(result.reason);
}

function rolesOf({ roles }: ModelsPageData): string[] {
  return [...new Set([...BUILT_IN, ...Object.keys(roles)])];
}

function send({ optional }: Fields, edit: { shown: ModelsPageData; overwrite?: string }): Promise<void> {
  const model = (name: string): string | null => optional(name) ?? null;
  const chosen = rolesOf(edit.shown).map((role) => [role, model(`role:${role}`)]);
  const roles = Object.fromEntries(chosen.filter(([, id]) => id));
  return saveModels({ default: model("default"), stronger: model("stronger"), roles, ...edit });
}

export function RoleModels({ settings }: { settings: ModelsPageData }): ReactNode {
  const inUse = settings.default ?? settings.fromEnv;
  const test = useMutation({ mutationFn: testModel, meta: { success: "The default model answered" } });
  return (
    <EditSection
      title="Who uses which model"
      description="Write anthropic:NAME, openai:NAME or openai-compatible:NAME."
      saved={settings}
      submit="Save models"
      send={send}
      actions={
        inUse && (
          <Button loading={test.isPending} onClick={() => test.mutate(inUse)}>
            Test the default
          </Button>
        )
      }
      className="sm:grid-cols-2"
    >
      {(shown) => (
        <>
          <Field
            label="Default model"
            hint={settings.fromEnv ? "Left empty, it is MILLWRIGHT_MODEL." : "For every role that has none of its own."}
          >
            <ModelInput
              name="default"
              defaultValue={shown.default ?? ""}
              placeholder={settings.fromEnv ?? "provider:name"}
            />
          </Field>
          <Field label="Stronger model" hint="Takes over an issue after two failed attempts.">
            <ModelInput name="stronger" defaultValue={shown.stronger ?? ""} placeholder="None" />
          </Field>
          <details open={Object.keys(shown.roles).length > 0} className="col-span-full border-t pt-3">
            <summary className="w-fit rounded font-medium">A model for each role</summary>
            <p className="mt-2 text-muted">
              Suggested: your strongest model as the planner and the stronger model, and a cheap one as the coder.
            </p>
            <div className="mt-3 grid gap-4 sm:grid-cols-2">
              {rolesOf(shown).map((role) => (
                <Field key={role} label={sentence(role)}>
                  <ModelInput name={`role:${role}`} defaultValue={shown.roles[role]} placeholder="The default" />
                </Field>
              ))}
            </div>
          </details>
        </>
      )}
    </EditSection>
  );
}
