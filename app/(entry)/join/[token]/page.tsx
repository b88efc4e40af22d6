"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { errorText, type Outputs, trpc, trpcClient } from "@/app/_lib/trpc";
import { ButtonLink } from "@/app/_ui/button";
import { type Fields, Form } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { EntryCard, EntrySubmit } from "../../entry-card";
import { ProviderButtons, signInWithPassword } from "../../sign-in";

type JoinLink = Outputs["signIn"]["link"];

function wording({ purpose, role }: JoinLink): { title: string; description: string } {
  if (purpose === "owner")
    return {
      title: "Welcome to Millwright",
      description: "Make the owner's account. You can invite your team afterwards.",
    };
  if (purpose === "reset")
    return {
      title: "Choose a new password",
      description: "This signs you out everywhere and revokes your API tokens.",
    };
  return { title: "Join Millwright", description: `You are invited, with the ${role} role.` };
}

function LinkForm({ token, link }: { token: string; link: JoinLink }): ReactNode {
  const isReset = link.purpose === "reset";
  const redeem = useMutation({
    meta: { inlineError: true },
    async mutationFn({ text }: Fields) {
      const password = text("password");
      const name = isReset ? undefined : text("name");
      const { email } = await trpcClient.signIn.redeem.mutate({ token, name, email: text("email"), password });
      await signInWithPassword({ email, password });
    },
  });
  return (
    <EntryCard {...wording(link)}>
      <Form
        mutation={redeem}
        onSubmit={redeem.mutate}
        actions={<EntrySubmit mutation={redeem} label={isReset ? "Set password" : "Create account"} />}
      >
        {!isReset && (
          <Field label="Name">
            <Input name="name" autoComplete="name" required autoFocus />
          </Field>
        )}
        <Field label="E-mail">
          <Input
            name="email"
            type="email"
            autoComplete="username"
            required
            defaultValue={link.email ?? ""}
            readOnly={link.email !== null}
            className="read-only:bg-subtle"
          />
        </Field>
        <Field label="Password" hint="At least 10 characters.">
          <Input
            name="password"
            type="password"
            autoComplete="new-password"
            minLength={10}
            required
            autoFocus={isReset}
          />
        </Field>
      </Form>
      {link.purpose === "invitation" && <ProviderButtons />}
    </EntryCard>
  );
}

export default function JoinPage(): ReactNode {
  const { token } = useParams<{ token: string }>();
  const { data, error } = useQuery(
    trpc.signIn.link.queryOptions({ token }, { staleTime: Infinity, meta: { immutable: true } }),
  );
  if (data) return <LinkForm token={token} link={data} />;
  if (!error) return <title>Millwright</title>;
  return (
    <EntryCard title="This link does not work" description={errorText(error)}>
      <ButtonLink href="/login" size="lg">
        Go to sign-in
      </ButtonLink>
    </EntryCard>
  );
}
