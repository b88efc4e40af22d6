"use client";

import { useMutation } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Button } from "@/app/_ui/button";
import type { Fields } from "@/app/_ui/form";
import { Field, Input, SecretInput, Select, Textarea } from "@/app/_ui/inputs";
import { ProjectSelect } from "@/app/_ui/project-select";
import { REGISTRY_KINDS } from "@/server/core/ecosystems/registry-kinds";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { type Environment, type PrivateRegistry, registryId } from "@/server/core/settings/environment";
import { CheckNotice } from "../../../_parts/check/check-notice";
import { AdminTab } from "../settings/part";
import { useProject } from "../use-project";
import { Listing } from "./listing";
import { McpServers } from "./mcp-servers";

type Props = Environment & { projectId: string };

function Secrets({ projectId, secrets }: Props): ReactNode {
  const [name] = useUrlState("name");
  return (
    <Listing
      part="secrets"
      title="Secret variables"
      description="For every command but set-up. Stored encrypted, and redacted from output."
      add="Add a secret variable"
      items={secrets.map((id) => ({ id }))}
      save={({ text }, edit) =>
        trpcClient.environments.setSecret.mutate({ projectId, name: text("name"), value: text("value"), ...edit })
      }
    >
      <Field label="Name" hint="A variable of the same name is replaced.">
        <Input name="name" defaultValue={name} placeholder="STRIPE_TEST_KEY" required />
      </Field>
      <Field label="Value" hint="Agents' code can use it, so give a test-only value. It is never shown again.">
        <Textarea name="value" autoComplete="off" spellCheck={false} mono required />
      </Field>
    </Listing>
  );
}

function Registries({ projectId, registries }: Props): ReactNode {
  const linked = useSearchParams();
  function save({ text, optional }: Fields, edit: Edit<Environment>): Promise<unknown> {
    const [scope, username] = ["scope", "username"].map(optional);
    const registry = { kind: text("kind") as PrivateRegistry["kind"], url: text("url"), scope, username };
    return trpcClient.environments.setRegistry.mutate({ projectId, registry, password: text("password"), ...edit });
  }
  const items = registries.map((each) => {
    const { title, hasScopes } = REGISTRY_KINDS[each.kind];
    return { id: registryId(each), detail: hasScopes ? each.url : title };
  });
  return (
    <Listing
      part="registries"
      title="Private registries"
      description="Set-up reads from these. Their passwords never enter a sandbox."
      add="Add a registry"
      items={items}
      save={save}
    >
      <Field label="Kind">
        <Select
          name="kind"
          defaultValue={linked.get("kind") ?? undefined}
          options={Object.entries(REGISTRY_KINDS).map(([kind, { title }]) => [kind, title])}
        />
      </Field>
      <Field label="URL" hint="The password is sent to this address, so check it.">
        <Input
          name="url"
          defaultValue={linked.get("url") ?? ""}
          type="url"
          placeholder="https://npm.pkg.github.com"
          required
        />
      </Field>
      <Field label="Scope" hint="For npm. Without one, every package comes from this registry.">
        <Input name="scope" defaultValue={linked.get("scope") ?? ""} placeholder="@acme" />
      </Field>
      <Field label="User name" hint="Without one, the password is sent as a bearer token.">
        <Input name="username" autoComplete="off" />
      </Field>
      <Field label="Password or token" hint="Use one that can read packages and nothing else.">
        <SecretInput name="password" required />
      </Field>
    </Listing>
  );
}

function References({ projectId, references }: Props): ReactNode {
  const update = useMutation(trpc.environments.setReference.mutationOptions({ meta: { success: "Updated" } }));
  const save = ({ text }: Fields, edit: Edit<Environment>): Promise<unknown> =>
    trpcClient.environments.setReference.mutate({
      projectId,
      name: text("name"),
      referenceId: text("project"),
      ...edit,
    });
  const items = references.map(({ name, origin, commit, projectId: referenceId }) => ({
    id: name,
    detail: `${origin} at ${commit.slice(0, 10)}`,
    action: (
      <Button
        size="sm"
        disabled={update.isPending}
        onClick={() => update.mutate({ projectId, name, referenceId, shown: { references } })}
      >
        Update to its head
      </Button>
    ),
  }));
  return (
    <Listing
      part="references"
      title="Reference repositories"
      description="Other projects, read-only at /reference/NAME."
      add="Add a reference"
      items={items}
      save={save}
    >
      <Field label="Project" hint="Whoever can see this project's runs may come to read its files.">
        <ProjectSelect except={projectId} name="project" required />
      </Field>
      <Field label="Name">
        <Input name="name" placeholder="design-system" required />
      </Field>
    </Listing>
  );
}

function DocsHosts({ projectId, docsHosts = [] }: Props): ReactNode {
  return (
    <Listing
      part="docsHosts"
      title="Documentation hosts"
      description="Agents can read pages from these, and from no others."
      add="Add a documentation host"
      items={docsHosts.map((id) => ({ id }))}
      save={({ text }) => trpcClient.environments.addDocsHost.mutate({ projectId, host: text("host") })}
    >
      <Field
        label="Host"
        hint="*.example.com covers its subdomains. A host sees each address that an agent asks for, so add only those that you trust."
      >
        <Input name="host" placeholder="docs.python.org" required />
      </Field>
    </Listing>
  );
}

export default function EnvironmentPage(): ReactNode {
  const { id: projectId, settings } = useProject();
  const props = { projectId, ...settings.environment };
  return (
    <AdminTab subject="environment">
      <CheckNotice projectId={projectId} />
      <Secrets {...props} />
      <Registries {...props} />
      <References {...props} />
      <McpServers />
      <DocsHosts {...props} />
    </AdminTab>
  );
}
