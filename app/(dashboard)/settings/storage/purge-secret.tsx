import { Eraser } from "lucide-react";
import type { ReactNode } from "react";
import { queryClient, trpc, trpcClient } from "@/app/_lib/trpc";
import { Callout } from "@/app/_ui/callout";
import { Section } from "@/app/_ui/card";
import { DialogButton, type DialogProps, FormDialog } from "@/app/_ui/dialog";
import type { Fields } from "@/app/_ui/form";
import { Field, Textarea } from "@/app/_ui/inputs";

async function purge({ text }: Fields): Promise<DialogProps> {
  const { done, left } = await trpcClient.storage.purge.mutate({ secret: text("secret") });
  // Turns and diffs are cached for good, so they would still show the secret.
  queryClient.removeQueries(trpc.views.pathFilter());
  const children = (
    <>
      <Callout tone="success">{done}</Callout>
      <ul className="wrap-anywhere mt-3 grid list-disc gap-1 pl-5">
        {left.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </>
  );
  return { title: "Purged", wide: true, children };
}

function PurgeDialog(): ReactNode {
  return (
    <FormDialog
      title="Purge a secret"
      description="This cannot be undone. On a large log it takes minutes."
      submit="Purge"
      send={purge}
    >
      <Field label="Secret" hint="The exact text. It may have several lines.">
        <Textarea name="secret" autoComplete="off" spellCheck={false} className="font-mono" required />
      </Field>
    </FormDialog>
  );
}

export function PurgeSecret(): ReactNode {
  return (
    <Section
      title="A secret in the log"
      description="Purging replaces it everywhere in the database but in code, and redacts it from then on. The audit timeline says who did it and in how many places."
    >
      <div>
        <DialogButton icon={Eraser} dialog={<PurgeDialog />}>
          Purge a secret
        </DialogButton>
      </div>
    </Section>
  );
}
