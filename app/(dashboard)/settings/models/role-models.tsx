import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import { trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { EditSection } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Field, Select } from "@/app/_ui/inputs";
import { BUILT_IN } from "@/server/core/library/roles";
import { DEFAULT_EFFORTS, EFFORTS, type Effort } from "@/server/core/models/effort";
import { requireListed } from "./listings";
import { ModelInput, type ModelsPageData, saveModels } from "./parts";

/** Has a worker try a two-step tool call, and throws the reason if it fails. */
async function testModel(model: string): Promise<void> {
  const result = await trpcClient.models.test.mutate({ model }, { context: { isSlow: true } });
  if (!result.ok) throw new Error(result.reason);
}

function rolesOf({ roles, efforts }: ModelsPageData): string[] {
  return [...new Set([...BUILT_IN, ...Object.keys(roles), ...Object.keys(efforts)])];
}

async function send({ optional }: Fields, edit: { shown: ModelsPageData; overwrite?: string }): Promise<void> {
  const { shown } = edit;
  const byRole = (field: string): Record<string, string> =>
    Object.fromEntries(
      rolesOf(shown)
        .map((role) => [role, optional(`${field}:${role}`)])
        .filter(([, value]) => value),
    );
  const models = {
    default: optional("default") ?? null,
    stronger: optional("stronger") ?? null,
    roles: byRole("role"),
  };
  const idsIn = ({ default: first, stronger, roles }: typeof models): (string | null)[] => [
    first,
    stronger,
    ...Object.values(roles),
  ];
  requireListed(idsIn(models).filter((id) => !idsIn(shown).includes(id)));
  await saveModels({ ...models, efforts: byRole("effort") as Record<string, Effort>, ...edit });
}

function RoleFields({ role, shown }: { role: string; shown: ModelsPageData }): ReactNode {
  const usual = DEFAULT_EFFORTS[role];
  return (
    <div className="grid grid-cols-[minmax(0,1fr)_9.5rem] items-end gap-2">
      <Field label={sentence(role)} className="sm:grid-cols-[7rem_minmax(0,1fr)] sm:items-center">
        <ModelInput name={`role:${role}`} defaultValue={shown.roles[role]} placeholder="The default" />
      </Field>
      <Select
        name={`effort:${role}`}
        aria-label={`Effort of the ${role}`}
        defaultValue={shown.efforts[role] ?? ""}
        options={[
          ["", usual ? `Default: ${usual}` : "The model's own"],
          ...EFFORTS.map((effort): [string, string] => [
            effort,
            effort === "off" ? "No thinking" : `${sentence(effort)} effort`,
          ]),
        ]}
      />
    </div>
  );
}

export function RoleModels({ settings }: { settings: ModelsPageData }): ReactNode {
  const named = settings.fromEnv?.includes(":") ? settings.fromEnv : null;
  const inUse = settings.default ?? named ?? settings.picked;
  const whenEmpty = named ? "Left empty, it is MILLWRIGHT_MODEL." : "Left empty, Millwright picks one.";
  const test = useMutation({ mutationFn: testModel, meta: { success: "The default model can call tools" } });
  return (
    <EditSection
      title="Who uses which model"
      description="Write PROVIDER:NAME. The fields suggest the connected providers' models."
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
          <Field label="Default model" hint={`For every role that has none of its own. ${whenEmpty}`}>
            <ModelInput
              name="default"
              defaultValue={shown.default ?? ""}
              placeholder={named ?? settings.picked ?? "provider:name"}
            />
          </Field>
          <Field label="Stronger model" hint="Takes over an issue after two failed attempts.">
            <ModelInput name="stronger" defaultValue={shown.stronger ?? ""} placeholder="None" />
          </Field>
          <details
            open={Object.keys({ ...shown.roles, ...shown.efforts }).length > 0}
            className="col-span-full border-t pt-3"
          >
            <summary className="w-fit rounded font-medium">A model and an effort for each role</summary>
            <p className="mt-2 text-muted">
              Effort is how hard a model thinks before it answers. More of it is slower, and costs more.
            </p>
            <div className="mt-3 grid gap-3 sm:gap-2">
              {rolesOf(shown).map((role) => (
                <RoleFields key={role} role={role} shown={shown} />
              ))}
            </div>
          </details>
        </>
      )}
    </EditSection>
  );
}
