import type { ReactElement } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import type { Fields } from "@/app/_ui/form";
import { Field, Input, Textarea } from "@/app/_ui/inputs";
import { changeLines, setupLines } from "@/server/core/settings/describe-settings";
import type { Gate } from "@/server/core/settings/repo-settings";
import type { Service } from "@/server/core/settings/service";
import {
  changeBetween,
  EDITABLE_KEYS,
  gateNamed,
  SETUP_KEYS,
  type SettingsChange,
  type SetupKey,
  withChange,
} from "@/server/core/settings/settings-change";
import type { Question } from "../../../_parts/acts";
import { Verbatim } from "../../../_parts/text";
import { type Editable, SAVED, save } from "./edit-plan";

const TRIED = {
  ...SAVED,
  description: "This makes a new version of the plan, which is tried on the base and then needs signing.",
};

/** A draft holds only what differs from the project's settings. */
function saveSettings(plan: Editable, fields: Fields, change: SettingsChange): Promise<unknown> {
  const unset = Object.fromEntries([...EDITABLE_KEYS, "withoutGates"].map((key) => [key, undefined]));
  return save(plan, fields, { ...unset, ...changeBetween(plan.ownSettings, withChange(plan.settings, change)) });
}

function readVariable(line: string): [string, string] {
  const at = line.indexOf("=");
  if (at < 1) throw new Error(`"${line}" is no variable. Write it as NAME=value.`);
  return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
}

function readService(line: string): Service {
  try {
    return line.startsWith("{") ? JSON.parse(line) : (line as Service);
  } catch {
    throw new Error(`${line} is no service. Write it as {"name": "api", "run": "npm start", "port": 4000}.`);
  }
}

const READERS: { [Key in SetupKey]: (typed: Fields) => SettingsChange[Key] } = {
  setup: (typed) => typed.text("setup").trim(),
  prepare: (typed) => typed.text("prepare").trim(),
  packages: (typed) => typed.lines("packages"),
  env: (typed) => Object.fromEntries(typed.lines("env").map(readVariable)),
  services: (typed) => typed.lines("services").map(readService),
};

export function setupQuestion(plan: Editable): Question {
  const { preview } = plan.settings;
  const shown = (key: SetupKey): string => setupLines(plan.settings, key).join("\n");
  const area = (key: SetupKey): ReactElement<{ id?: string }> => (
    <Textarea name={key} rows={2} defaultValue={shown(key)} mono />
  );
  const fields = (
    <div className="grid gap-4 sm:grid-cols-4">
      <Field label="Set-up" hint="The command that installs dependencies. Empty for none." className="col-span-full">
        {area("setup")}
      </Field>
      <Field label="Prepare" hint="Runs on every checkout, without network." className="col-span-full">
        {area("prepare")}
      </Field>
      <Field label="Packages" hint="From conda-forge, one a line, such as ruby=3.3." className="sm:col-span-2">
        {area("packages")}
      </Field>
      <Field label="Services" hint="One a line: postgres, redis, or a command as JSON." className="sm:col-span-2">
        {area("services")}
      </Field>
      <Field label="Variables" hint="One a line, as NAME=value. Not for secrets." className="col-span-full">
        {area("env")}
      </Field>
      <Field label="Preview" hint="The command that starts the app from the merge page." className="sm:col-span-3">
        <Textarea name="run" rows={2} defaultValue={preview?.run} mono />
      </Field>
      <Field label="Port">
        <Input name="port" type="number" min={1024} max={65535} required defaultValue={preview?.port ?? 3000} />
      </Field>
    </div>
  );
  async function send(typed: Fields): Promise<unknown> {
    const run = typed.optional("run");
    const app = run ? { run, port: Number(typed.text("port")) } : null;
    // A variable of several lines would not survive being read back, so only what was edited is read.
    const edited = SETUP_KEYS.filter((key) => typed.text(key).replaceAll("\r\n", "\n") !== shown(key));
    const change = Object.fromEntries(edited.map((key) => [key, READERS[key](typed)]));
    return saveSettings(plan, typed, { ...change, preview: app });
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
    fields: <Verbatim>{changeLines(change).join("\n")}</Verbatim>,
    submit: "Add the commit",
    success: "Added to the run",
    send: () => trpcClient.plans.commitSettings.mutate({ runId }),
  };
}
