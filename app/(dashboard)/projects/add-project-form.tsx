import { type ReactNode, useState } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import { Callout } from "@/app/_ui/callout";
import { ActForm, type Fields } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { CredentialField, readCredential } from "./credential-field";

export function AddProjectForm({ onAdded }: { onAdded?: (projectId: string) => void }): ReactNode {
  const [origin, setOrigin] = useState("");
  async function add(fields: Fields): Promise<void> {
    const project = { origin, name: fields.optional("name"), ...readCredential(fields) };
    const { projectId } = await trpcClient.projects.add.mutate(project);
    onAdded?.(projectId);
  }
  return (
    <ActForm keepsText submit="Add project" success="Project added" send={add}>
      <Field label="Repository" hint="A git URL, or the path of a repository on the server.">
        <Input
          value={origin}
          onValue={setOrigin}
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
    </ActForm>
  );
}
