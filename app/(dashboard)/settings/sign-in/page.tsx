"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Card, Section } from "@/app/_ui/card";
import { type Fields, Form } from "@/app/_ui/form";
import { Field, Input, Select, Switch } from "@/app/_ui/inputs";
import { Rows } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import type { Domains } from "@/server/team/sign-in-settings";
import { ProviderRow } from "./provider-row";

export default function SignInSettingsPage(): ReactNode {
  const save = useMutation(
    trpc.signIn.saveDomains.mutationOptions({ meta: { success: "Domains saved", inlineError: true } }),
  );
  const submit = ({ text, list }: Fields): void =>
    save.mutate({
      domains: list("domains"),
      role: text("role") as Domains["role"],
      allProjects: text("allProjects") === "on",
    });
  return (
    <Loaded query={useQuery(trpc.signIn.settings.queryOptions())}>
      {({ github, oidc, allowed, instanceUrl }) => (
        <>
          <Section
            title="Providers"
            description="Besides passwords. A person still needs an account, an invitation or an allowed domain."
          >
            <Rows>
              <ProviderRow kind="github" provider={github} instanceUrl={instanceUrl} />
              <ProviderRow kind="oidc" provider={oidc} instanceUrl={instanceUrl} />
            </Rows>
          </Section>
          <Section
            title="Allowed domains"
            description="Anyone whose address a provider has verified at one of these gets an account without an invitation."
          >
            <Card className="p-4">
              <Form mutation={save} submit="Save domains" onSubmit={submit} className="sm:grid-cols-[2fr_1fr]">
                <Field label="Domains" hint="Separated by commas. Subdomains are not included.">
                  <Input name="domains" defaultValue={allowed.domains.join(", ")} placeholder="example.com" />
                </Field>
                <Field label="Joins as">
                  <Select name="role" defaultValue={allowed.role}>
                    <option value="viewer">Viewer</option>
                    <option value="member">Member</option>
                    <option value="maintainer">Maintainer</option>
                  </Select>
                </Field>
                <Switch
                  name="allProjects"
                  label="All projects"
                  hint="Otherwise they see none until an admin gives them some."
                  defaultChecked={allowed.allProjects}
                />
              </Form>
            </Card>
          </Section>
        </>
      )}
    </Loaded>
  );
}
