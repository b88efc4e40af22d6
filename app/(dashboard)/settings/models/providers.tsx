import { useMutation } from "@tanstack/react-query";
import { Gauge, Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { Confirm, Dialog } from "@/app/_ui/dialog";
import { EditDialog } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { LimitField } from "@/app/_ui/inputs";
import { Menu } from "@/app/_ui/menu";
import { Row, Rows } from "@/app/_ui/rows";
import type { Provider } from "@/server/core/models/model-id";
import { ConnectForm } from "./connect-form";
import { type ModelsPageData, saveModels } from "./parts";
import { PROVIDER_NAMES } from "./presets";

interface LimitsDialogProps {
  limits: ModelsPageData["limits"];
  provider: Provider;
  onClose: () => void;
}

function LimitsDialog({ limits, provider, onClose }: LimitsDialogProps): ReactNode {
  const limitsIn = ({ number }: Fields): ModelsPageData["limits"] => ({
    [provider]: { concurrency: number("concurrency"), requestsPerMinute: number("requestsPerMinute") },
  });
  return (
    <EditDialog
      title={`Limits for ${PROVIDER_NAMES[provider]}`}
      description="Across all workers. A call over a limit waits its turn."
      onClose={onClose}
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
  const [open, setOpen] = useState<"connect" | "limits" | "forget" | null>(null);
  const close = (): void => setOpen(null);
  const forget = useMutation(trpc.models.connect.mutationOptions({ meta: { success: "Disconnected" } }));
  const connected = Boolean(provider === "openai-compatible" ? baseUrl : keySource);
  const { concurrency, requestsPerMinute } = settings.limits[provider] ?? {};
  const facts = [
    connected ? baseUrl : "Not connected",
    concurrency && `${concurrency} at once`,
    requestsPerMinute && `${requestsPerMinute} a minute`,
  ];
  return (
    <Row title={name} detail={facts.filter(Boolean).join(" · ")}>
      {connected && (
        <Badge tone="success" dot>
          {keySource === "settings" ? "Key stored" : saved && !keySource ? "No key" : "From the environment"}
        </Badge>
      )}
      <Button size="sm" onClick={() => setOpen("connect")}>
        {connected ? "Edit" : "Connect"}
      </Button>
      <Menu
        label={`More for ${name}`}
        items={[
          { label: "Set limits", icon: Gauge, run: () => setOpen("limits") },
          saved && { label: "Disconnect", icon: Unplug, danger: true, run: () => setOpen("forget") },
        ]}
      />
      {open === "connect" && (
        <Dialog title={name} onClose={close}>
          <ConnectForm settings={settings} provider={provider} onDone={close} />
        </Dialog>
      )}
      {open === "limits" && <LimitsDialog limits={settings.limits} provider={provider} onClose={close} />}
      {open === "forget" && (
        <Confirm
          title={`Disconnect ${name}?`}
          description="Its stored key and address are forgotten. Runs that use it stop, unless the environment has a key."
          action="Disconnect"
          onConfirm={() => forget.mutate({ provider, baseUrl: null })}
          onClose={close}
        />
      )}
    </Row>
  );
}

export function Providers({ settings }: { settings: ModelsPageData }): ReactNode {
  return (
    <Section title="Providers" description="Keys stay on the server. No sandbox ever sees one.">
      <Rows>
        {settings.connections.map((connection) => (
          <ProviderRow key={connection.provider} settings={settings} connection={connection} />
        ))}
      </Rows>
    </Section>
  );
}
