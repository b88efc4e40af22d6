import { type ReactNode, useState } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { ActForm } from "@/app/_ui/form";
import { Field, Textarea } from "@/app/_ui/inputs";
import { submitOnModEnter } from "../_parts/acts";

interface EditorProps {
  text: string;
  isNew?: boolean;
  onSaved: (name: string) => void;
  onCancel: () => void;
}

export function AgentEditor({ text: latest, isNew, onSaved, onCancel }: EditorProps): ReactNode {
  // The text is held as it was when editing began, so that a version saved meanwhile is not overwritten unseen.
  const [text] = useState(latest);
  const shown = isNew ? null : { text };
  return (
    <ActForm
      submit={isNew ? "Save" : "Save as a new version"}
      success="Saved"
      actions={<Button onClick={onCancel}>Go back</Button>}
      send={async (fields) =>
        onSaved(
          (await trpcClient.agents.save.mutate({ text: fields.text("text"), shown, overwrite: fields.overwrite })).name,
        )
      }
    >
      <Field
        label="AGENT.md"
        hint={`name and description are required${isNew ? "" : "; another name renames the agent"}. Optional: model, effort, tools, maxTurns, sandbox.image, sandbox.timeout.`}
      >
        <Textarea
          name="text"
          required
          autoFocus
          rows={24}
          spellCheck={false}
          defaultValue={text}
          onKeyDown={submitOnModEnter}
          className="font-mono text-xs leading-5"
        />
      </Field>
    </ActForm>
  );
}
