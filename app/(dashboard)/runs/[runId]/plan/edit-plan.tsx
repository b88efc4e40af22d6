import type { ReactNode } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import type { Fields } from "@/app/_ui/form";
import { Checkbox, Field, Input, Select, Textarea } from "@/app/_ui/inputs";
import { type Contract, type PlanDraft, WORKING_TOOLS, type WorkingTool } from "@/server/core/run/plan/contract";
import type { Question } from "../../../_parts/acts";
import { KIND_OPTIONS } from "../../../_parts/issue-kinds";

export interface Editable {
  runId: string;
  version: number;
  draft: PlanDraft;
}

const SAVED = {
  description: "This makes a new version of the plan, which then needs signing.",
  submit: "Save as a new version",
  success: "Saved",
};

function save(plan: Editable, { overwrite }: Fields, changes: Partial<PlanDraft>): Promise<unknown> {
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
        issues: rest.map((each) => ({ ...each, dependsOn: each.dependsOn.filter((other) => other !== key) })),
      }),
  };
}

/** For a repository that has no gates of its own. */
export function gatesQuestion(plan: Editable): Question {
  const { setup, gates = [] } = plan.draft;
  const fields = (
    <>
      <Field label="Set-up" hint="The command that installs dependencies.">
        <Input name="setup" defaultValue={setup} mono />
      </Field>
      <Field label="Gates" hint="One a line, as name: command.">
        <Textarea
          name="gates"
          placeholder="test: npm test"
          defaultValue={gates.map(({ name, run = "" }) => `${name}: ${run}`).join("\n")}
          mono
        />
      </Field>
    </>
  );
  const gateOf = (line: string): (typeof gates)[number] => {
    const [, name = line, run] = /^(.+?):(?:\s+(.+))?$/.exec(line) ?? [];
    return { ...gates.find((gate) => gate.name === name), name, ...(run && { run }) };
  };
  return {
    ...SAVED,
    title: "Edit the set-up and gates",
    fields,
    send: (typed) =>
      save(plan, typed, {
        setup: typed.optional("setup"),
        gates: typed.lines("gates").map(gateOf),
      }),
  };
}
