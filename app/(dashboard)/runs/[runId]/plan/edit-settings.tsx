import { trpcClient } from "@/app/_lib/trpc";
import type { Fields } from "@/app/_ui/form";
import { Field, Input, Textarea } from "@/app/_ui/inputs";
import type { Gate } from "@/server/core/settings/repo-settings";
import { changeBetween, gateNamed, type SettingsChange, withChange } from "@/server/core/settings/settings-change";
import type { Question } from "../../../_parts/acts";
import { Verbatim } from "../../../_parts/text";
import { type Editable, SAVED, save } from "./edit-plan";
import { settingsLines } from "./plan-changes";

const TRIED = {
  ...SAVED,
  description: "This makes a new version of the plan, which is tried on the base and then needs signing.",
};

/** A draft holds only what differs from the project's settings. */
function saveSettings(plan: Editable, fields: Fields, change: SettingsChange): Promise<unknown> {
  const { setup, gates, withoutGates, preview } = changeBetween(plan.ownSettings, withChange(plan.settings, change));
  return save(plan, fields, { setup, gates, withoutGates, preview });
}

export function setupQuestion(plan: Editable): Question {
  const { setup, preview } = plan.settings;
  const fields = (
    <div className="grid gap-4 sm:grid-cols-4">
      <Field label="Set-up" hint="The command that installs dependencies. Empty for none." className="col-span-full">
        <Textarea name="setup" rows={2} defaultValue={setup} mono />
      </Field>
      <Field label="Preview" hint="The command that starts the app from the merge page." className="sm:col-span-3">
        <Textarea name="run" rows={2} defaultValue={preview?.run} mono />
      </Field>
      <Field label="Port">
        <Input name="port" type="number" min={1024} max={65535} required defaultValue={preview?.port ?? 3000} />
      </Field>
    </div>
  );
  function send(typed: Fields): Promise<unknown> {
    const run = typed.optional("run");
    const app = run ? { run, port: Number(typed.text("port")) } : null;
    return saveSettings(plan, typed, { setup: typed.text("setup").trim(), preview: app });
  }
  return { ...TRIED, title: "Edit the set-up and preview", wide: true, fields, send };
}

/** Without a gate, it adds one. The keys that it has no field for stay as they are. */
export function gateQuestion(plan: Editable, gate?: Gate): Question {
  const hasCommand = gate?.kind !== "load" && gate?.kind !== "examples";
  const fields = (
    <div className="grid gap-4 sm:grid-cols-3">
      <Field label="Name">
        <Input name="name" required maxLength={100} readOnly={gate !== undefined} defaultValue={gate?.name} mono />
      </Field>
      <Field label="Folder">
        <Input name="cwd" placeholder="The root" defaultValue={gate?.cwd} mono />
      </Field>
      <Field label="Time limit">
        <Input name="timeout" placeholder="20m" defaultValue={gate?.timeout} mono />
      </Field>
      {hasCommand && (
        <Field label="Command" hint="It runs without network." className="col-span-full">
          <Textarea name="run" required rows={2} autoFocus={gate !== undefined} defaultValue={gate?.run} mono />
        </Field>
      )}
      <Field label="Report" hint="tap, or the path of JUnit XML. Common runners need none." className="col-span-full">
        <Input name="report" defaultValue={gate?.report} mono />
      </Field>
    </div>
  );
  async function send(typed: Fields): Promise<unknown> {
    const name = typed.text("name").trim();
    if (!gate && gateNamed(plan.settings, name)) throw new Error(`There is a gate "${name}" already. Edit that one.`);
    const [run, report, cwd, timeout] = ["run", "report", "cwd", "timeout"].map(typed.optional);
    return saveSettings(plan, typed, { gates: [{ ...gate, name, run, report, cwd, timeout }] });
  }
  return { ...TRIED, title: gate ? `Edit the gate ${gate.name}` : "Add a gate", wide: true, fields, send };
}

export function gateRemovalQuestion(plan: Editable, name: string): Question {
  return {
    ...SAVED,
    title: `Take out the gate ${name}?`,
    fields: <p>Once that is signed, it judges neither this run nor the project's later ones.</p>,
    send: (fields) => saveSettings(plan, fields, { withoutGates: [name] }),
  };
}

export function commitQuestion(runId: string, change: SettingsChange): Question {
  return {
    title: "Commit millwright.yml?",
    description:
      "This goes into the file on the run's branch, where it is gated and reviewed like the rest. The file's comments and other keys stay.",
    wide: true,
    fields: <Verbatim>{settingsLines(change).join("\n")}</Verbatim>,
    submit: "Add the commit",
    success: "Added to the run",
    send: () => trpcClient.plans.commitSettings.mutate({ runId }),
  };
}
