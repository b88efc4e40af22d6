"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { Section } from "@/app/_ui/card";
import { EditSection } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Field, Input, Select, Switch } from "@/app/_ui/inputs";
import { Rows } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import type { Edit } from "@/server/core/edit/edit-schemas";
import type { Domains } from "@/server/team/sign-in-settings";
import { ProviderRow } from "./provider-row";

function send({ text, list, checked }: Fields, edit: Edit<Domains>): Promise<void> {
  return trpcClient.signIn.saveDomains.mutate({
    domains: list("domains"),
    role: text("role") as Domains["role"],
    allProjects: checked("allProjects"),
    ...edit,
  });
}

export default function SignInSettingsPage(): ReactNode {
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
          <EditSection
            title="Allowed domains"
            description="Anyone whose address a provider has verified at one of these gets an account without an invitation."
            saved={allowed}
            send={send}
            submit="Save domains"
            success="Domains saved"
            className="sm:grid-cols-[2fr_1fr]"
          >
            {(shown) => (
              <>
                <Field label="Domains" hint="Separated by commas. Subdomains are not included.">
                  <Input name="domains" defaultValue={shown.domains.join(", ")} placeholder="example.com" />
                </Field>
                <Field label="Joins as">
                  <Select name="role" defaultValue={shown.role}>
                    <option value="viewer">Viewer</option>
                    <option value="member">Member</option>
                    <option value="maintainer">Maintainer</option>
                  </Select>
                </Field>
                <Switch
                  name="allProjects"
                  label="All projects"
                  hint="Otherwise they see none until an admin gives them some."
                  defaultChecked={shown.allProjects}
                />
              </>
            )}
          </EditSection>
        </>
      )}
    </Loaded>
  );
}
