"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { EditSection } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Field, Input, Select, Switch } from "@/app/_ui/inputs";
import { RowsSection } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import type { Edit } from "@/server/core/edit/edit-schemas";
import type { Domains } from "@/server/team/sign-in-settings";
import { ProviderRow } from "./provider-row";

const ROLES = { viewer: "Viewer", member: "Member", maintainer: "Maintainer" };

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
          <RowsSection
            title="Providers"
            description="Besides passwords. A person still needs an account, an invitation or an allowed domain."
          >
            <ProviderRow kind="github" provider={github} instanceUrl={instanceUrl} />
            <ProviderRow kind="oidc" provider={oidc} instanceUrl={instanceUrl} />
          </RowsSection>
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
                  <Select name="role" defaultValue={shown.role} options={Object.entries(ROLES)} />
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
