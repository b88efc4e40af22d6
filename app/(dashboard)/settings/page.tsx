"use client";

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useMe } from "@/app/_lib/use-me";
import { Button } from "@/app/_ui/button";
import { Card, Section } from "@/app/_ui/card";
import { Dialog } from "@/app/_ui/dialog";
import { Form } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { ApiTokens } from "./api-tokens";
import { Logins } from "./logins";

function PasswordDialog({ onClose }: { onClose: () => void }): ReactNode {
  const change = useMutation(
    trpc.account.changePassword.mutationOptions({
      meta: { success: "Password changed", inlineError: true },
      onSuccess: onClose,
    }),
  );
  return (
    <Dialog title="Change password" description="Your other browsers will be signed out." onClose={onClose}>
      <Form
        mutation={change}
        submit="Change password"
        onSubmit={({ text }) => change.mutate({ current: text("current"), password: text("password") })}
      >
        <Field label="Current password">
          <Input name="current" type="password" autoComplete="current-password" required />
        </Field>
        <Field label="New password" hint="At least 10 characters.">
          <Input name="password" type="password" autoComplete="new-password" minLength={10} required />
        </Field>
      </Form>
    </Dialog>
  );
}

export default function AccountPage(): ReactNode {
  const me = useMe();
  const [changing, setChanging] = useState(false);
  const rename = useMutation(
    trpc.account.rename.mutationOptions({ meta: { success: "Name saved", inlineError: true } }),
  );
  return (
    <>
      <Section title="Profile" description={`You have the ${me.role} role.`}>
        <Card className="p-4">
          <Form
            mutation={rename}
            submit="Save"
            onSubmit={({ text }) => rename.mutate({ name: text("name") })}
            actions={me.hasPassword && <Button onClick={() => setChanging(true)}>Change password</Button>}
            className="sm:grid-cols-2"
          >
            <Field label="Name">
              <Input name="name" defaultValue={me.name} required />
            </Field>
            <Field label="E-mail">
              <Input value={me.email ?? ""} disabled />
            </Field>
          </Form>
        </Card>
      </Section>
      <ApiTokens />
      <Logins />
      {changing && <PasswordDialog onClose={() => setChanging(false)} />}
    </>
  );
}
