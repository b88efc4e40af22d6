import { type ReactNode, useState } from "react";
import { type Outputs, trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { ConfirmButton } from "@/app/_ui/dialog";
import { EditSection } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Field, Input, SecretInput, Select, Switch, Textarea } from "@/app/_ui/inputs";
import type { ForgeChange, ForgeSettings } from "@/server/core/forge/forge-settings";
import { useProject } from "../use-project";

export type ForgeStatus = Outputs["forges"]["status"];

const WAYS = { github: "GitHub, with a token", app: "GitHub, as an App", gitea: "Gitea or Forgejo" };
type Way = keyof typeof WAYS;

function Disconnect({ projectId, onDone }: { projectId: string; onDone: () => void }): ReactNode {
  return (
    <ConfirmButton
      button={<Button variant="ghost">Disconnect</Button>}
      title="Disconnect the forge?"
      description="Runs then end as a branch, and an approval pushes to the default branch. Open pull requests stay as they are."
      action="Disconnect"
      success="Disconnected"
      send={() => trpcClient.forges.disconnect.mutate({ projectId }).then(onDone)}
    />
  );
}

function readForge({ text, number, checked }: Fields): ForgeChange {
  return {
    kind: text("way") === "gitea" ? "gitea" : "github",
    appId: text("appId"),
    apiUrl: text("apiUrl"),
    intake: checked("intake"),
    pollSeconds: number("pollSeconds"),
  };
}

function ForgeFields({ forge, status }: { forge: ForgeSettings | null; status: ForgeStatus }): ReactNode {
  const { origin } = useProject();
  const [way, setWay] = useState<Way>(
    forge?.appId ? "app" : (forge?.kind ?? (/github/i.test(origin) ? "github" : "gitea")),
  );
  return (
    <>
      <Field label="Kind">
        <Select options={Object.entries(WAYS)} name="way" value={way} onValue={setWay} />
      </Field>
      {way === "app" ? (
        <>
          <Field label="App ID">
            <Input name="appId" required defaultValue={forge?.appId} />
          </Field>
          <Field label="Private key" hint="The whole .pem file. Stored encrypted.">
            <Textarea
              name="appKey"
              autoComplete="off"
              spellCheck={false}
              mono
              placeholder={status.hasAppKey ? "Leave empty to keep the stored one" : undefined}
            />
          </Field>
        </>
      ) : (
        <Field
          label="Token"
          hint={`Of an account that ${way === "gitea" ? "administers" : "may write to"} the repository. Stored encrypted.`}
        >
          <SecretInput name="token" stored={status.hasToken} />
        </Field>
      )}
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="API address" hint="Only if the repository's URL doesn't give it away.">
          <Input name="apiUrl" type="url" defaultValue={forge?.apiUrl} />
        </Field>
        <Field label="Seconds between polls" hint="While no webhook arrives.">
          <Input name="pollSeconds" type="number" min={1} max={3600} defaultValue={forge?.pollSeconds ?? 30} />
        </Field>
      </div>
      <Switch
        name="intake"
        label="Take in labelled issues"
        hint="An issue becomes a brief when someone with write access labels it factory."
        defaultChecked={forge?.intake ?? true}
      />
    </>
  );
}

export function ForgeForm({ status }: { status: ForgeStatus }): ReactNode {
  const { id: projectId, settings } = useProject();
  const { forge } = settings;
  // The count is the form's key, so that disconnecting empties the form.
  const [disconnections, setDisconnections] = useState(0);
  return (
    <EditSection
      key={disconnections}
      title="Forge"
      description="Each run opens one pull request, and an approval merges it there."
      saved={forge && { apiUrl: "", appId: "", ...forge }}
      submit={forge ? "Save" : "Connect"}
      success="Connected"
      actions={forge && <Disconnect projectId={projectId} onDone={() => setDisconnections(disconnections + 1)} />}
      send={(fields, edit) =>
        trpcClient.forges.connect.mutate({
          projectId,
          token: fields.text("token"),
          appKey: fields.text("appKey"),
          forge: readForge(fields),
          ...edit,
        })
      }
    >
      {(shown) => <ForgeFields forge={shown} status={status} />}
    </EditSection>
  );
}
