import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Form } from "@/app/_ui/form";
import { Checkbox, Field, Input, Select } from "@/app/_ui/inputs";
import { STACK_NAMES, STACKS, type Stack } from "@/server/core/scaffold/answers";

export function NewProjectForm({ onMade }: { onMade: (projectId: string) => void }): ReactNode {
  const [stack, setStack] = useState<Stack>("typescript-library");
  const create = useMutation(
    trpc.projects.create.mutationOptions({
      meta: { success: "Project made", inlineError: true },
      onSuccess: ({ projectId }) => onMade(projectId),
    }),
  );
  const verbatim = { autoCapitalize: "none", autoComplete: "off", spellCheck: false };
  return (
    <Form
      mutation={create}
      submit="Make project"
      onSubmit={({ text }) =>
        create.mutate({
          stack,
          name: text("name"),
          description: text("description"),
          mcp: text("mcp") !== "",
          folder: text("folder"),
        })
      }
    >
      <Field label="Name">
        <Input name="name" required placeholder="recipe-box" {...verbatim} />
      </Field>
      <Field label="Stack" hint={STACKS[stack].tools}>
        <Select
          options={STACK_NAMES.map((each) => [each, STACKS[each].label])}
          value={stack}
          onChange={({ target }) => setStack(target.value as Stack)}
        />
      </Field>
      <Field label="What it is for" hint="One line, for MISSION.md. Briefs are triaged against it.">
        <Input name="description" autoComplete="off" />
      </Field>
      <Checkbox name="mcp" label="Add an MCP server" hint="With one tool and its tests, on the official SDK." />
      <Field label="Folder" hint="A path on the server that does not exist yet. Backups do not include it.">
        <Input name="folder" placeholder="Under projects/ in Millwright's home" {...verbatim} />
      </Field>
    </Form>
  );
}
