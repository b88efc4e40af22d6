import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Callout, ErrorCallout } from "@/app/_ui/callout";
import { CloseContext, Dialog, DialogButton } from "@/app/_ui/dialog";
import { EditDialog } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Checkbox, Field, Input, SecretInput, Select, Textarea } from "@/app/_ui/inputs";
import { Row, Rows } from "@/app/_ui/rows";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { describeServer, MCP_ROLES, type McpServer } from "@/server/core/outside/outside-settings";
import { sharingWarning } from "@/server/core/outside/shared-servers";
import type { Environment } from "@/server/core/settings/environment";
import { plural } from "@/server/core/text/format";
import { useProject } from "../use-project";
import { Listing } from "./listing";

type Kind = "url" | "command";

const KINDS: [Kind, string][] = [
  ["url", "An address, called by the worker"],
  ["command", "A command, run in the sandbox"],
];

function AddressFields({ saved, onUrl }: { saved?: McpServer; onUrl: (url: string) => void }): ReactNode {
  return (
    <>
      <Field label="Address" hint="Agents can send it whatever they read, the project's code included.">
        <Input
          name="url"
          type="url"
          placeholder="https://mcp.example.com/mcp"
          defaultValue={saved?.url}
          onValue={onUrl}
          required
        />
      </Field>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Credential" hint="Optional. No sandbox sees it.">
          <SecretInput name="credential" stored={saved?.hasCredential} />
        </Field>
        <Field label="Header" hint="Without one, a bearer token.">
          <Input name="header" placeholder="X-Api-Key" defaultValue={saved?.header} autoComplete="off" />
        </Field>
      </div>
      {saved?.hasCredential && <Checkbox name="forget" label="Remove the stored credential" />}
    </>
  );
}

function CommandFields({ saved }: { saved?: McpServer }): ReactNode {
  return (
    <>
      <Field label="Command" hint="It runs in the checkout, with no network.">
        <Textarea
          rows={2}
          name="command"
          placeholder="mcp-server-filesystem /reference"
          defaultValue={saved?.command}
          mono
          required
        />
      </Field>
      <Field label="Install with" hint="Not needed if the project's dependencies have it. It runs once, and is cached.">
        <Textarea
          rows={2}
          name="install"
          placeholder="npm install --global --prefix ~/.local PACKAGE@VERSION"
          defaultValue={saved?.install}
          mono
        />
      </Field>
    </>
  );
}

function ServerFields({ saved, all }: { saved?: McpServer; all: McpServer[] }): ReactNode {
  const [kind, setKind] = useState<Kind>(saved?.command ? "command" : "url");
  const [name, setName] = useState(saved?.name ?? "");
  const [url, setUrl] = useState(saved?.url ?? "");
  const [roles, setRoles] = useState(saved?.roles ?? []);
  const others = all.filter((each) => each.name !== name);
  const warning = kind === "url" && sharingWarning([...others, { name, url, roles }], name);
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-[1fr_2fr]">
        <Field label="Name">
          <Input
            name="name"
            placeholder="tracker"
            defaultValue={name}
            onValue={setName}
            readOnly={Boolean(saved)}
            required
          />
        </Field>
        <Field label="Reached by">
          <Select options={KINDS} value={kind} onValue={setKind} />
        </Field>
      </div>
      {kind === "url" ? <AddressFields saved={saved} onUrl={setUrl} /> : <CommandFields saved={saved} />}
      <fieldset className="grid grid-cols-2 gap-2 sm:grid-cols-3">
        <legend className="mb-1.5 font-medium">Roles that get it</legend>
        {MCP_ROLES.map((role) => (
          <Checkbox
            key={role}
            name="roles"
            value={role}
            label={role}
            checked={roles.includes(role)}
            onCheckedChange={(isOn) => setRoles(isOn ? [...roles, role] : roles.filter((each) => each !== role))}
          />
        ))}
      </fieldset>
      {warning && <Callout tone="warning">{warning}</Callout>}
      <Field label="Only these tools" hint="Without any, agents get them all, also those that write.">
        <Input name="tools" placeholder="search, get_issue" defaultValue={saved?.tools?.join(", ")} mono />
      </Field>
    </>
  );
}

function TestButton({ projectId, name }: { projectId: string; name: string }): ReactNode {
  const test = useMutation(trpc.environments.testMcpServer.mutationOptions({ meta: { inlineError: true } }));
  const { data } = test;
  const code = (text: string): ReactNode => <span className="font-mono text-xs">{text}</span>;
  return (
    <>
      <Button size="sm" aria-label={`Test ${name}`} onClick={() => test.mutate({ projectId, name })}>
        Test
      </Button>
      {!test.isIdle && (
        <CloseContext value={test.reset}>
          <Dialog title={`Test of ${name}`} wide>
            <div className="grid gap-3">
              {test.isPending && <Callout>Asking it for its tools. A first install can take minutes.</Callout>}
              <ErrorCallout error={data?.problem ? { message: `It is unavailable. ${data.problem}` } : test.error} />
              {data?.problem === null && (
                <>
                  <Callout tone="success">It answers, and agents get {plural(data.tools.length, "tool")}.</Callout>
                  <Rows empty="It has no tools.">
                    {data.tools.map(({ name, original, description }) => (
                      <Row key={name} title={code(original)} detail={description} />
                    ))}
                    {data.leftOut.map(({ original, reason }) => (
                      <Row key={original} title={code(original)} detail={`Left out, because ${reason}.`} />
                    ))}
                  </Rows>
                </>
              )}
            </div>
          </Dialog>
        </CloseContext>
      )}
    </>
  );
}

export function McpServers(): ReactNode {
  const { id: projectId, settings } = useProject();
  const { mcpServers: all = [] } = settings.environment;

  function save({ text, optional, checked, list, ...fields }: Fields, edit: Edit<Environment>): Promise<unknown> {
    const [url, header, command, install] = ["url", "header", "command", "install"].map(optional);
    const roles = fields.all("roles") as McpServer["roles"];
    const tools = list("tools").length > 0 ? list("tools") : undefined;
    const server = { name: text("name"), url, header, command, install, roles, tools };
    const credential = optional("credential") ?? (checked("forget") ? null : undefined);
    return trpcClient.environments.setMcpServer.mutate({ projectId, server, credential, ...edit });
  }

  const items = all.map((server) => {
    const { name } = server;
    const editor = (
      <EditDialog key={name} title={`Edit ${name}`} saved={settings.environment} send={save}>
        {({ mcpServers = [] }) => <ServerFields saved={mcpServers.find((each) => each.name === name)} all={all} />}
      </EditDialog>
    );
    const action = (
      <>
        <TestButton projectId={projectId} name={name} />
        <DialogButton size="sm" aria-label={`Edit ${name}`} dialog={editor}>
          Edit
        </DialogButton>
      </>
    );
    return { id: name, detail: describeServer(server), warning: sharingWarning(all, name), action };
  });
  async function add(fields: Fields, edit: Edit<Environment>): Promise<unknown> {
    const name = fields.text("name").trim().toLowerCase();
    if (edit.shown?.mcpServers?.some((each) => each.name === name))
      throw new Error(`There is a server named ${name}. Edit that one, or choose another name.`);
    return save(fields, edit);
  }
  return (
    <Listing
      part="mcpServers"
      title="MCP servers"
      description="More tools for the roles that you choose. Every call is in the run's log."
      add="Add an MCP server"
      items={items}
      save={add}
    >
      <ServerFields all={all} />
    </Listing>
  );
}
