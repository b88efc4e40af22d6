import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { Gauge, Plus, RefreshCw, Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { plural } from "@/app/_lib/format";
import { errorText, trpcClient } from "@/app/_lib/trpc";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Confirm, Dialog, DialogButton, useDialog } from "@/app/_ui/dialog";
import { EditDialog } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { LimitField } from "@/app/_ui/inputs";
import { Menu } from "@/app/_ui/menu";
import { Row, RowsSection } from "@/app/_ui/rows";
import { PROVIDER_TABLE } from "@/server/core/models/providers";
import { ConnectForm } from "./connect-form";
import { forgetListing, type Listing, listingOptions, requireListed, usableModels } from "./listings";
import { idOf, ModelPicker, nameIn, ProposedModels } from "./model-picker";
import { type Connection, type ModelsPageData, saveModels, titleOf } from "./parts";

interface ConnectionProps {
  settings: ModelsPageData;
  of: Connection;
}

function LimitsDialog({ settings: { limits }, of }: ConnectionProps): ReactNode {
  const { connection } = of;
  const limitsIn = ({ number }: Fields): ModelsPageData["limits"] => ({
    [connection]: { concurrency: number("concurrency"), requestsPerMinute: number("requestsPerMinute") },
  });
  return (
    <EditDialog
      title={`Limits for ${titleOf(of)}`}
      description="Across all workers. A call over a limit waits its turn."
      saved={{ limits }}
      className="grid-cols-2"
      send={(fields, edit) => saveModels({ limits: { ...edit.shown.limits, ...limitsIn(fields) }, ...edit })}
    >
      {(shown) => (
        <>
          <LimitField label="Calls at once" name="concurrency" value={shown.limits[connection]?.concurrency} />
          <LimitField
            label="Calls a minute"
            name="requestsPerMinute"
            value={shown.limits[connection]?.requestsPerMinute}
          />
        </>
      )}
    </EditDialog>
  );
}

function ModelsDialog({ settings, of, listing }: ConnectionProps & { listing: Listing }): ReactNode {
  const { proposal } = listing;
  const [name, setName] = useState(nameIn(proposal?.default));
  return (
    <EditDialog
      wide
      title={`Models of ${titleOf(of)}`}
      description={proposal ? "The proposal below replaces the models that are chosen now." : undefined}
      saved={{ default: settings.default, roles: settings.roles, stronger: settings.stronger }}
      submit="Use these models"
      send={async (_fields, edit) => {
        const model = idOf(of.connection, name);
        requireListed([model]);
        await saveModels({ ...proposal, default: model, ...edit });
      }}
    >
      <ModelPicker listing={listing} name={name} onName={setName} hint="It becomes the default." />
      {proposal && <ProposedModels proposal={proposal} name={name} />}
    </EditDialog>
  );
}

function credentialOf({ provider, signIn, keySource, saved }: Connection): string {
  if (signIn === "identity") return "the worker's own identity";
  if (signIn === "none") return saved ? "no key" : "from the environment";
  const what = (signIn === "account" && PROVIDER_TABLE[provider].account?.title) || "key";
  return keySource === "settings" ? `stored ${what}` : `${what} from the environment`;
}

/** Green means that the provider has answered, and not only that something is stored. */
function Status({ problem, query }: { problem: string | null; query: UseQueryResult<Listing> }): ReactNode {
  if (problem) return <Badge tone="warning">Not set up</Badge>;
  if (query.isError) return <Badge tone="danger">Failing</Badge>;
  if (!query.data) return <Badge dot="pulse">Asking</Badge>;
  if (!query.data.models) return <Badge>No list of models</Badge>;
  const count = usableModels(query.data).length;
  return (
    <Badge tone={count > 0 ? "success" : "warning"} dot>
      {plural(count, "model")}
    </Badge>
  );
}

function ConnectionRow({ settings, of }: ConnectionProps): ReactNode {
  const { connection, provider, label, baseUrl, address, saved, problem } = of;
  const title = titleOf(of);
  const [dialog, open] = useDialog();
  const query = useQuery(listingOptions(of));
  const listing = problem || query.isError ? undefined : query.data;
  const trouble = problem ?? (query.error && errorText(query.error));
  const { concurrency, requestsPerMinute } = settings.limits[connection] ?? {};
  const facts = [
    connection,
    baseUrl ?? address,
    !problem && credentialOf(of),
    concurrency && `${concurrency} at once`,
    requestsPerMinute && `${requestsPerMinute} a minute`,
  ];
  const edit = (
    <Dialog wide title={title}>
      <ConnectForm settings={settings} editing={of} />
    </Dialog>
  );
  const forget = (
    <Confirm
      title={`Disconnect ${title}?`}
      description="Its stored address and credential are forgotten. Runs that use it stop, unless the environment has others."
      action="Disconnect"
      success="Disconnected"
      send={async () => {
        await trpcClient.models.connect.mutate({ provider, label, baseUrl: null });
        forgetListing(connection);
      }}
    />
  );
  return (
    <Row
      title={title}
      detail={facts.filter(Boolean).join(" · ")}
      footer={trouble && <Callout tone="warning">{trouble}</Callout>}
    >
      <Status problem={problem} query={query} />
      {listing?.models && (
        <Button size="sm" onClick={() => open(<ModelsDialog settings={settings} of={of} listing={listing} />)}>
          Models
        </Button>
      )}
      <Button size="sm" onClick={() => open(edit)}>
        {problem ? "Connect" : "Edit"}
      </Button>
      <Menu
        label={`More for ${title}`}
        items={[
          !problem && { label: "Ask again", icon: RefreshCw, run: () => forgetListing(connection) },
          { label: "Set limits", icon: Gauge, run: () => open(<LimitsDialog settings={settings} of={of} />) },
          saved && { label: "Disconnect", icon: Unplug, danger: true, run: () => open(forget) },
        ]}
      />
      {dialog}
    </Row>
  );
}

export function Providers({ settings }: { settings: ModelsPageData }): ReactNode {
  const connect = (
    <Dialog wide title="Connect a provider">
      <ConnectForm settings={settings} />
    </Dialog>
  );
  return (
    <RowsSection
      title="Providers"
      description="Keys stay on the server. No sandbox ever sees one."
      actions={
        <DialogButton icon={Plus} dialog={connect}>
          Connect a provider
        </DialogButton>
      }
      empty="No provider is connected."
    >
      {settings.connections
        .filter(({ isChosen }) => isChosen)
        .map((each) => (
          <ConnectionRow key={each.connection} settings={settings} of={each} />
        ))}
    </RowsSection>
  );
}
