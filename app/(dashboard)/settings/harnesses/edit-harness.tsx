import { type ReactNode, useState } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import { EditDialog } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Field, Input, Select, Textarea } from "@/app/_ui/inputs";
import type { HarnessChoice } from "@/server/core/agents/harness";

type HarnessKind = HarnessChoice["kind"] | "";

export const HARNESS_NAMES: Record<HarnessChoice["kind"], string> = {
  "built-in": "Built-in loop",
  "claude-code": "Claude Code",
  codex: "Codex",
  acp: "ACP agent",
  attended: "Attended",
};

export const HARNESS_HINTS: Record<HarnessChoice["kind"], string> = {
  "built-in": "Millwright's own loop, with any model.",
  "claude-code": "Runs in the sandbox. It needs a model that speaks Anthropic's Messages.",
  codex: "Runs in the sandbox. It needs a model that speaks OpenAI's Responses.",
  acp: "Any Agent Client Protocol agent, run in the sandbox.",
  attended: "People do the work with their own interactive agent. It needs no API key, and is not metered.",
};

function readVariables(text: string): Record<string, string> {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value] = /^\s*([A-Za-z_]\w*)=(.*)$/.exec(line) ?? [];
      if (!name) throw new Error("Write each variable on a line of its own, as NAME=value.");
      return [name, value ?? ""];
    }),
  );
}

function readHarness({ text, optional }: Fields): HarnessChoice | null {
  const kind = text("kind") as HarnessKind;
  if (kind === "") return null;
  if (kind === "acp")
    return { kind, command: text("command"), install: optional("install"), env: readVariables(text("env")) };
  return kind === "claude-code" || kind === "codex" ? { kind, version: optional("version") } : { kind };
}

function AcpFields({ saved }: { saved?: Extract<HarnessChoice, { kind: "acp" }> }): ReactNode {
  const variables = Object.entries(saved?.env ?? {}).map(([name, value]) => `${name}=${value}`);
  return (
    <>
      <Field label="Command" hint="Starts the agent on standard input and output.">
        <Input name="command" required defaultValue={saved?.command} placeholder="opencode acp" />
      </Field>
      <Field label="Install command" hint="Puts it under ~/.local. Leave it empty if the sandbox's image has it.">
        <Input name="install" defaultValue={saved?.install} />
      </Field>
      <Field label="Variables" hint="NAME=value, one a line. This is no place for a secret.">
        <Textarea name="env" rows={4} defaultValue={variables.join("\n")} mono />
      </Field>
    </>
  );
}

function HarnessFields({ saved }: { saved: HarnessChoice | null }): ReactNode {
  const [kind, setKind] = useState<HarnessKind>(saved?.kind ?? "");
  return (
    <>
      <Field label="Harness" hint={kind ? HARNESS_HINTS[kind] : undefined}>
        <Select
          name="kind"
          options={[["", "Not set"], ...Object.entries(HARNESS_NAMES)]}
          value={kind}
          onValue={setKind}
        />
      </Field>
      {(kind === "claude-code" || kind === "codex") && (
        <Field key={kind} label="Version" hint="Left empty, it is the one that Millwright is tested with.">
          <Input name="version" defaultValue={saved?.kind === kind ? saved.version : undefined} />
        </Field>
      )}
      {kind === "acp" && <AcpFields saved={saved?.kind === "acp" ? saved : undefined} />}
    </>
  );
}

export function EditHarness({ role, saved }: { role: string; saved: HarnessChoice | null }): ReactNode {
  return (
    <EditDialog
      title={role === "default" ? "The default harness" : `The ${role}'s harness`}
      description="It holds for work that starts from now on."
      saved={{ harness: saved }}
      send={(fields, edit) => trpcClient.harnesses.save.mutate({ role, harness: readHarness(fields), ...edit })}
    >
      {({ harness }) => <HarnessFields saved={harness} />}
    </EditDialog>
  );
}
