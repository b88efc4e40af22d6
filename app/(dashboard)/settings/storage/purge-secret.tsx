import { useMutation } from "@tanstack/react-query";
import { Eraser } from "lucide-react";
import type { ReactNode } from "react";
import { queryClient, trpc } from "@/app/_lib/trpc";
import { Callout } from "@/app/_ui/callout";
import { Section } from "@/app/_ui/card";
import { Dialog, DialogButton } from "@/app/_ui/dialog";
import { Form } from "@/app/_ui/form";
import { Field, Textarea } from "@/app/_ui/inputs";

function PurgeDialog({ onClose }: { onClose: () => void }): ReactNode {
  const purge = useMutation(
    trpc.storage.purge.mutationOptions({
      meta: { inlineError: true },
      gcTime: 0,
      // Turns and diffs are cached for good, so they would still show the secret.
      onSuccess: () => queryClient.removeQueries(trpc.views.pathFilter()),
    }),
  );
  if (purge.data) {
    return (
      <Dialog title="Purged" onClose={onClose} wide>
        <Callout tone="success">{purge.data.done}</Callout>
        <ul className="wrap-anywhere mt-3 grid list-disc gap-1 pl-5">
          {purge.data.left.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      </Dialog>
    );
  }
  return (
    <Dialog
      title="Purge a secret"
      description="This cannot be undone. On a large log it takes minutes."
      onClose={onClose}
    >
      <Form mutation={purge} submit="Purge" onSubmit={({ text }) => purge.mutate({ secret: text("secret") })}>
        <Field label="Secret" hint="The exact text. It may have several lines.">
          <Textarea name="secret" autoComplete="off" spellCheck={false} className="font-mono" required />
        </Field>
      </Form>
    </Dialog>
  );
}

export function PurgeSecret(): ReactNode {
  return (
    <Section
      title="A secret in the log"
      description="Purging replaces it everywhere in the database but in code, and redacts it from then on. The audit timeline says who did it and in how many places."
    >
      <div>
        <DialogButton icon={Eraser} dialog={(close) => <PurgeDialog onClose={close} />}>
          Purge a secret
        </DialogButton>
      </div>
    </Section>
  );
}
