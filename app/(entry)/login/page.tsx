"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Callout } from "@/app/_ui/callout";
import { Form } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import type { SignInRefusal } from "@/server/team/admit-person";
import { EntryCard, EntrySubmit } from "../entry-card";
import { ProviderButtons, signInWithPassword } from "../sign-in";

// The address carries only a code, so that a link cannot put its own words on this page.
const REFUSALS = new Map<SignInRefusal, string>([
  ["unverified", "Your provider has not verified your e-mail address. Verify it there, then try again."],
  ["not-invited", "Your e-mail address has no invitation here. Ask an admin for one."],
  ["deactivated", "Your account is deactivated. Ask an admin to reactivate it."],
  ["other-identity", "Your e-mail address is tied to another account at this provider. Ask an admin for a reset link."],
]);
const PROVIDER_FAILED =
  "Signing in with the provider failed. Try again, or ask an owner to check the sign-in settings.";

export default function LoginPage(): ReactNode {
  const refusal = useSearchParams().get("error") as SignInRefusal | null;
  const options = useQuery(trpc.signIn.options.queryOptions());
  const login = useMutation({ mutationFn: signInWithPassword, meta: { inlineError: true } });
  return (
    <>
      <EntryCard title="Sign in to Millwright" description="From a brief to a reviewed branch.">
        {options.data?.hasOwner === false && (
          <Callout tone="accent">
            This instance has no owner yet. Open the one-time link that Millwright printed when it started.
          </Callout>
        )}
        {refusal && login.isIdle && <Callout tone="danger">{REFUSALS.get(refusal) ?? PROVIDER_FAILED}</Callout>}
        <Form
          mutation={login}
          onSubmit={({ text }) => login.mutate({ email: text("email"), password: text("password") })}
          actions={<EntrySubmit mutation={login} label="Sign in" />}
        >
          <Field label="E-mail">
            <Input name="email" type="email" autoComplete="username" required autoFocus />
          </Field>
          <Field label="Password">
            <Input name="password" type="password" autoComplete="current-password" required />
          </Field>
        </Form>
        <ProviderButtons />
      </EntryCard>
      <p className="text-balance text-center caption leading-5">
        Forgot your password? Ask an admin for a reset link, or run{" "}
        <code className="whitespace-nowrap font-mono">millwright reset-password EMAIL</code> on the server.
      </p>
    </>
  );
}
