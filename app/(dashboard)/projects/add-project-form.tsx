import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Callout } from "@/app/_ui/callout";
import { Form } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { CredentialField, readCredential } from "./credential-field";

export function AddProjectForm({ onAdded }: { onAdded?: (projectId: string) => void }): ReactNode {
  const [origin, setOrigin] = useState("");
  const add = useMutation(
    trpc.projects.add.mutationOptions({
      meta: { success: "Project added", inlineError: true },
      onSuccess: ({ projectId }) => onAdded?.(projectId),
    }),
  );
  return (
    <Form
      mutation={add}
      submit="Add project"
      onSubmit={(fields) =>
        add.mutate({ origin, name: fields.text("name").trim() || undefined, ...readCredential(fields) })
      }
    >
      <Field label="Repository" hint="A git URL, or the path of a repository on the server.">
        <Input
          value={origin}
          onChange={({ target }) => setOrigin(target.value)}
          placeholder="https://github.com/acme/shop.git"
          autoCapitalize="none"
          spellCheck={false}
          required
        />
      </Field>
      <CredentialField origin={origin} />
      <Field label="Name">
        <Input name="name" placeholder="The repository's own" autoComplete="off" />
      </Field>
      <Callout>
        Commits that pass the gates and the review are pushed to a branch of this repository, where its CI will run
        them. Its default branch moves only when a person approves.
      </Callout>
    </Form>
  );
}
