import type { ReactNode } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import { type Fields, linesOf } from "@/app/_ui/form";
import { Checkbox, Field, Input, Select, Textarea } from "@/app/_ui/inputs";
import { type Contract, type PlanDraft, WORKING_TOOLS, type WorkingTool } from "@/server/core/run/plan/contract";
import type { PlanVersion } from "@/server/views/read-plan";
import type { Question } from "../../../_parts/acts";
import { KIND_OPTIONS } from "../../../_parts/issue-kinds";

export type Editable = PlanVersion & { runId: string };

export const SAVED = {
  description: "This makes a new version of the plan, which then needs signing.",
  submit: "Save as a new version",
  success: "Saved",
};

export function save(plan: Editable, { overwrite }: Fields, changes: Partial<PlanDraft>): Promise<unknown> {
  const { runId, version, draft } = plan;
  return trpcClient.plans.edit.mutate({ runId, version, draft: { ...draft, ...changes }, shown: draft, overwrite });
}

function ContractFields({ contract }: { contract?: Contract }): ReactNode {
  return (
    <div className="grid gap-4 sm:grid-cols-4">
      <Field label="Key">
        <Input name="key" required readOnly={contract !== undefined} defaultValue={contract?.key} mono />
      </Field>
      <Field label="Title" className="sm:col-span-3">
        <Input
          name="title"
          required
          autoFocus={contract !== undefined}
          maxLength={200}
          defaultValue={contract?.title}
        />
      </Field>
      <Field label="Objective" className="col-span-full">
        <Textarea name="objective" required defaultValue={contract?.objective} />
      </Field>
      <Field label="Criteria" hint="One a line." className="col-span-full">
        <Textarea
          name="criteria"
          required
          rows={4}
          defaultValue={contract?.criteria.map((text) => text.replace(/\s*\n\s*/g, " ")).join("\n")}
        />
      </Field>
      <Field label="Claims" hint="Paths or globs, one a line." className="sm:col-span-2">
        <Textarea name="claims" required defaultValue={contract?.claims.join("\n")} mono />
      </Field>
      <Field
        label="Retires tests"
        hint="Names of tests that it may remove or break, one a line."
        className="sm:col-span-2"
      >
        <Textarea name="retires" defaultValue={contract?.retires.join("\n")} mono />
      </Field>
      <Field label="Depends on">
        <Input name="dependsOn" placeholder="Keys" defaultValue={contract?.dependsOn.join(", ")} mono />
      </Field>
      <Field label="Kind">
        <Select options={KIND_OPTIONS} name="kind" defaultValue={contract?.kind} />
      </Field>
      <Field label="Priority">
        <Input name="priority" type="number" defaultValue={contract?.priority ?? 0} />
      </Field>
      <Field label="Budget in tokens">
        <Input name="budget" type="number" min={1} placeholder="Default" defaultValue={contract?.budget} />
      </Field>
      <Field label="Specialist" className="sm:col-span-2">
        <Input name="agent" placeholder="The project's coder" defaultValue={contract?.agent} />
      </Field>
      <Field label="Articles" className="sm:col-span-2">
        <Input name="articles" placeholder="Names" defaultValue={contract?.articles?.join(", ")} />
      </Field>
      {(["researcher", "designer"] as const).map((role) => (
        <Field key={role} label={`Ask a ${role} first`} className="sm:col-span-2">
          <Textarea name={role} rows={2} defaultValue={contract?.ahead?.[role]} />
        </Field>
      ))}
      <Field
        label="Enables gates"
        hint="Added gates that cannot pass until this issue brings their tool."
        className="col-span-full"
      >
        <Input name="enables" placeholder="Names, with commas" defaultValue={contract?.enables?.join(", ")} mono />
      </Field>
      <fieldset className="col-span-full flex flex-wrap gap-x-5 gap-y-2">
        <legend className="mb-1.5 font-medium">The coder's tools</legend>
        {WORKING_TOOLS.map((tool) => (
          <Checkbox
            key={tool}
            name="tools"
            value={tool}
            label={tool}
            defaultChecked={contract?.tools?.includes(tool) ?? true}
          />
        ))}
      </fieldset>
    </div>
  );
}

function readContract(fields: Fields, before?: Contract): Contract {
  const tools = fields.all("tools") as WorkingTool[];
  const budget = fields.number("budget");
  const enables = linesOf(fields.text("enables").replaceAll(",", "\n"));
  const articles = fields.list("articles");
  const [agent, researcher, designer] = ["agent", "researcher", "designer"].map(fields.optional);
  return {
    key: fields.text("key").trim(),
    title: fields.text("title"),
    objective: fields.text("objective"),
    criteria: fields.lines("criteria"),
    claims: fields.lines("claims"),
    dependsOn: fields.list("dependsOn"),
    kind: fields.text("kind") as Contract["kind"],
    priority: fields.number("priority") ?? 0,
    retires: fields.lines("retires"),
    ...(enables.length > 0 && { enables }),
    ...(tools.length < WORKING_TOOLS.length && { tools }),
    ...(budget !== undefined && { budget }),
    ...(before?.outputSchema && { outputSchema: before.outputSchema }),
    ...(agent && { agent }),
    ...(articles.length > 0 && { articles }),
    ...((researcher || designer) && { ahead: { ...(researcher && { researcher }), ...(designer && { designer }) } }),
  };
}

/** Without a contract, it adds an issue. */
export function contractQuestion(plan: Editable, contract?: Contract): Question {
  const { issues } = plan.draft;
  return {
    ...SAVED,
    title: contract ? `Edit ${contract.key}` : "Add an issue",
    wide: true,
    fields: <ContractFields contract={contract} />,
    send(fields) {
      const edited = readContract(fields, contract);
      return save(plan, fields, {
        issues: contract ? issues.map((each) => (each.key === contract.key ? edited : each)) : [...issues, edited],
      });
    },
  };
}

export function removalQuestion(plan: Editable, key: string): Question {
  const rest = plan.draft.issues.filter((each) => each.key !== key);
  const dependents = rest.filter(({ dependsOn }) => dependsOn.includes(key)).map((each) => each.key);
  return {
    ...SAVED,
    title: `Remove ${key} from the plan?`,
    fields: dependents.length > 0 && <p>These will no longer wait for it: {dependents.join(", ")}.</p>,
    send: (fields) =>
      save(plan, fields, {
        restores: plan.draft.restores?.filter((each) => each !== key),
        issues: rest.map((each) => ({ ...each, dependsOn: each.dependsOn.filter((other) => other !== key) })),
      }),
  };
}

/** An issue comes back with the dropped ones that it depends on. */
export function restoreQuestion(plan: Editable, key: string): Question {
  const keys = new Set([key]);
  for (const each of keys)
    for (const other of plan.draft.issues.find((issue) => issue.key === each)?.dependsOn ?? [])
      if (plan.dropped.includes(other)) keys.add(other);
  return {
    ...SAVED,
    title: `Bring back ${key}?`,
    fields: keys.size > 1 && <p>It depends on these, which come back too: {[...keys].slice(1).join(", ")}.</p>,
    send: (fields) => save(plan, fields, { restores: [...(plan.draft.restores ?? []), ...keys] }),
  };
}
