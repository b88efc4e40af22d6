import { type ReactNode, useState } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import { ActForm, type Fields } from "@/app/_ui/form";
import { Checkbox, Field, Input, Select } from "@/app/_ui/inputs";
import { STACK_NAMES, STACKS, type Stack } from "@/server/core/scaffold/answers";

export function NewProjectForm({ onMade }: { onMade: (projectId: string) => void }): ReactNode {
  const [stack, setStack] = useState<Stack>("typescript-library");
  async function create({ text, checked }: Fields): Promise<void> {
    const answers = { stack, name: text("name"), description: text("description"), mcp: checked("mcp") };
    const { projectId } = await trpcClient.projects.create.mutate({ ...answers, folder: text("folder") });
    onMade(projectId);
  }
  const verbatim = { autoCapitalize: "none", autoComplete: "off", spellCheck: false };
  return (
    <ActForm keepsText submit="Make project" success="Project made" send={create}>
      <Field label="Name">
        <Input name="name" required placeholder="recipe-box" {...verbatim} />
      </Field>
      <Field label="Stack" hint={STACKS[stack].tools}>
        <Select options={STACK_NAMES.map((each) => [each, STACKS[each].label])} value={stack} onValue={setStack} />
      </Field>
      <Field label="What it is for" hint="One line, for MISSION.md. Briefs are triaged against it.">
        <Input name="description" autoComplete="off" />
      </Field>
      <Checkbox name="mcp" label="Add an MCP server" hint="With one tool and its tests, on the official SDK." />
      <Field label="Folder" hint="A path on the server that does not exist yet. Backups do not include it.">
        <Input name="folder" placeholder="Under projects/ in Millwright's home" {...verbatim} />
      </Field>
    </ActForm>
  );
}
