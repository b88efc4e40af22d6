import { Gauge, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { trpcClient } from "@/app/_lib/trpc";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Confirm, Dialog, useDialog } from "@/app/_ui/dialog";
import { EditDialog } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { LimitField } from "@/app/_ui/inputs";
import { Menu } from "@/app/_ui/menu";
import { Row, RowsSection } from "@/app/_ui/rows";
import type { Provider } from "@/server/core/models/providers";
import { ConnectForm } from "./connect-form";
import { type ModelsPageData, saveModels } from "./parts";
import { PROVIDER_NAMES } from "./presets";

function LimitsDialog({ limits, provider }: { limits: ModelsPageData["limits"]; provider: Provider }): ReactNode {
  const limitsIn = ({ number }: Fields): ModelsPageData["limits"] => ({
    [provider]: { concurrency: number("concurrency"), requestsPerMinute: number("requestsPerMinute") },
  });
  return (
    <EditDialog
      title={`Limits for ${PROVIDER_NAMES[provider]}`}
      description="Across all workers. A call over a limit waits its turn."
      saved={{ limits }}
      className="grid-cols-2"
      send={(fields, edit) => saveModels({ limits: { ...edit.shown.limits, ...limitsIn(fields) }, ...edit })}
    >
      {(shown) => (
        <>
          <LimitField label="Calls at once" name="concurrency" value={shown.limits[provider]?.concurrency} />
          <LimitField
            label="Calls a minute"
            name="requestsPerMinute"
            value={shown.limits[provider]?.requestsPerMinute}
          />
        </>
      )}
    </EditDialog>
  );
}

interface ConnectionRowProps {
  settings: ModelsPageData;
  connection: ModelsPageData["connections"][number];
}

function ProviderRow({ settings, connection }: ConnectionRowProps): ReactNode {
  const { provider, baseUrl, saved, keySource } = connection;
  const name = PROVIDER_NAMES[provider];
  const [dialog, open] = useDialog();
  const connected = Boolean(provider === "openai-compatible" ? baseUrl : keySource);
  const { concurrency, requestsPerMinute } = settings.limits[provider] ?? {};
  const facts = [
    connected ? baseUrl : "Not connected",
    concurrency && `${concurrency} at once`,
    requestsPerMinute && `${requestsPerMinute} a minute`,
  ];
  const connect = (
    <Dialog title={name}>
      <ConnectForm settings={settings} provider={provider} />
    </Dialog>
  );
  const limit = <LimitsDialog limits={settings.limits} provider={provider} />;
  const forget = (
    <Confirm
      title={`Disconnect ${name}?`}
      description="Its stored key and address are forgotten. Runs that use it stop, unless the environment has a key."
      action="Disconnect"
      success="Disconnected"
      send={() => trpcClient.models.connect.mutate({ provider, baseUrl: null })}
    />
  );
  return (
    <Row title={name} detail={facts.filter(Boolean).join(" · ")}>
      {connected && (
        <Badge tone="success" dot>
          {keySource === "settings" ? "Key stored" : saved && !keySource ? "No key" : "From the environment"}
        </Badge>
      )}
      <Button size="sm" onClick={() => open(connect)}>
        {connected ? "Edit" : "Connect"}
      </Button>
      <Menu
        label={`More for ${name}`}
        items={[
          { label: "Set limits", icon: Gauge, run: () => open(limit) },
          saved && { label: "Disconnect", icon: Unplug, danger: true, run: () => open(forget) },
        ]}
      />
      {dialog}
    </Row>
  );
}

export function Providers({ settings }: { settings: ModelsPageData }): ReactNode {
  return (
    <RowsSection title="Providers" description="Keys stay on the server. No sandbox ever sees one.">
      {settings.connections.map((connection) => (
        <ProviderRow key={connection.provider} settings={settings} connection={connection} />
      ))}
    </RowsSection>
  );
}
