"use client";

import type { ReactNode } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import { useMe } from "@/app/_lib/use-me";
import { Card, Section } from "@/app/_ui/card";
import { DialogButton, FormDialog } from "@/app/_ui/dialog";
import { ActForm, type Fields } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { ApiTokens } from "./api-tokens";
import { Logins } from "./logins";

async function changePassword({ text }: Fields): Promise<undefined> {
  await trpcClient.account.changePassword.mutate({ current: text("current"), password: text("password") });
}

function PasswordDialog(): ReactNode {
  return (
    <FormDialog
      title="Change password"
      description="Your other browsers will be signed out."
      submit="Change password"
      success="Password changed"
      send={changePassword}
    >
      <Field label="Current password">
        <Input name="current" type="password" autoComplete="current-password" required />
      </Field>
      <Field label="New password" hint="At least 10 characters.">
        <Input name="password" type="password" autoComplete="new-password" minLength={10} required />
      </Field>
    </FormDialog>
  );
}

export default function AccountPage(): ReactNode {
  const me = useMe();
  return (
    <>
      <Section title="Profile" description={`You have the ${me.role} role.`}>
        <Card className="p-4">
          <ActForm
            keepsText
            submit="Save"
            success="Name saved"
            send={({ text }) => trpcClient.account.rename.mutate({ name: text("name") })}
            actions={me.hasPassword && <DialogButton dialog={<PasswordDialog />}>Change password</DialogButton>}
            className="sm:grid-cols-2"
          >
            <Field label="Name">
              <Input name="name" defaultValue={me.name} required />
            </Field>
            <Field label="E-mail">
              <Input value={me.email ?? ""} disabled />
            </Field>
          </ActForm>
        </Card>
      </Section>
      <ApiTokens />
      <Logins />
    </>
  );
}
