import { useMutation } from "@tanstack/react-query";
import { type ReactNode, use, useState } from "react";
import { toast } from "sonner";
import { overwriteOf, trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { CloseContext } from "@/app/_ui/dialog";
import { bringIntoView, type Fields, Form } from "@/app/_ui/form";
import { Checkbox, Field, Input, Select } from "@/app/_ui/inputs";
import { parseConnection } from "@/server/core/models/endpoint";
import { PROVIDER_TABLE, PROVIDERS, type Provider } from "@/server/core/models/providers";
import { ConnectionFields, enteredConnection } from "./connection-fields";
import { forgetListing, type Listing } from "./listings";
import { idOf, ModelPicker, nameIn, ProposedModels } from "./model-picker";
import { type Connection, EXACT_TEXT, type ModelsPageData, saveModels } from "./parts";

const SLOW = { context: { isSlow: true } };

interface ConnectFormProps {
  settings: ModelsPageData;
  /** Without one, the person chooses a provider. */
  editing?: Connection;
  /** No model works yet, so the one that passes the test becomes the default. */
  isFirst?: boolean;
}

/** Lists the models of a connection as it is entered, tests one of them, and stores the connection if that works. */
export function ConnectForm({ settings: latest, editing, isFirst }: ConnectFormProps): ReactNode {
  // The form keeps the settings as they were when it opened, whatever has been fetched since.
  const [settings] = useState(latest);
  const close = use(CloseContext);
  const inUse = settings.default ?? settings.fromEnv;
  const becomesDefault = isFirst || !inUse;
  const unconnected = settings.connections.find(({ isChosen }) => !isChosen);
  const [provider, setProvider] = useState<Provider>(
    editing?.provider ?? (isFirst ? undefined : unconnected?.provider) ?? PROVIDERS[0],
  );
  /** Undefined until the provider has been asked, and null if the person goes on without its answer. */
  const [listing, setListing] = useState<Listing | null>();
  const [name, setName] = useState("");
  const [accepts, setAccepts] = useState(becomesDefault);
  const unlabelled = settings.connections.find(({ connection }) => connection === provider);
  const needsLabel = !editing && !isFirst && unlabelled?.isChosen && !unlabelled.problem;
  const before = editing ?? (needsLabel ? undefined : unlabelled);
  const proposal = listing?.proposal ?? null;

  async function list(fields: Fields): Promise<void> {
    const found = await trpcClient.models.listUnsaved.mutate(enteredConnection(provider, fields, before), SLOW);
    const current = before && inUse?.startsWith(`${before.connection}:`) ? inUse : undefined;
    setName(nameIn(isFirst ? found.proposal?.default : (current ?? found.proposal?.default)));
    setListing(found);
  }

  async function connect(fields: Fields): Promise<void> {
    const entered = enteredConnection(provider, fields, before);
    const { connection } = parseConnection(entered.label ? `${provider}/${entered.label}` : provider);
    if (!before && settings.connections.some((other) => other.connection === connection && other.saved)) {
      throw new Error(`${connection} is connected already. Choose another label.`);
    }
    const model = idOf(connection, name);
    const edit = { shown: before?.shown ?? { address: null, key: null }, overwrite: fields.overwrite };
    await trpcClient.models.connect.mutate({ ...entered, testWith: model, ...edit }, SLOW);
    forgetListing(connection);
    const { default: shownDefault, roles, stronger } = settings;
    const chosen = accepts && proposal ? { ...proposal, default: model } : becomesDefault && { default: model };
    if (chosen) {
      await saveModels({ ...chosen, shown: { default: shownDefault, roles, stronger } }).catch((error) => {
        if (!overwriteOf(error)) throw error;
        toast.info("Someone else has chosen the models meanwhile, and their choice stays.");
      });
    }
    toast.success("Saved. The model can call tools.");
    close();
  }

  const mutation = useMutation({
    mutationFn: (fields: Fields) => (listing === undefined ? list(fields) : connect(fields)),
    meta: { inlineError: true },
    // The fields may hold a secret, so the cache must not keep them.
    gcTime: 0,
  });
  function goOnWith(next: null | undefined): void {
    setListing(next);
    mutation.reset();
  }
  return (
    <Form
      mutation={mutation}
      onSubmit={mutation.mutate}
      submit={listing === undefined ? "List models" : "Save and test"}
      actions={
        <>
          {(listing !== undefined || mutation.isError) && (
            <span key={mutation.status} ref={bringIntoView} className="h-8 scroll-mb-5" />
          )}
          {listing === undefined && mutation.isError && (
            <Button onClick={() => goOnWith(null)}>Type a name instead</Button>
          )}
        </>
      }
      className="sm:grid-cols-2"
    >
      <fieldset
        disabled={mutation.isPending}
        className="contents"
        // A list belongs to the place that gave it. Another credential for the same place can go straight to the test.
        onChange={({ target }) =>
          /^(provider|label|baseUrl|region|project|location)$/.test(target.name) && goOnWith(undefined)
        }
      >
        {!editing && (
          <Field label="Provider">
            <Select
              name="provider"
              value={provider}
              onValue={setProvider}
              options={PROVIDERS.map((each) => [each, PROVIDER_TABLE[each].title])}
            />
          </Field>
        )}
        {needsLabel && (
          <Field label="Label" hint={`One is connected already. This one's models are ${provider}/LABEL:NAME.`}>
            <Input {...EXACT_TEXT} name="label" placeholder="lab" maxLength={32} required />
          </Field>
        )}
        <ConnectionFields key={provider} provider={provider} before={before} />
      </fieldset>
      {listing !== undefined && (
        <div className="col-span-full grid gap-3 border-t pt-4">
          <ModelPicker
            listing={listing}
            name={name}
            onName={setName}
            hint={`It is tested with two short calls${becomesDefault || (accepts && proposal) ? ", and becomes the default" : ""}.`}
          />
          {proposal && (
            <Checkbox
              label="Use the proposed model for each role"
              hint={!becomesDefault && "They replace the models that are chosen now."}
              checked={accepts}
              onCheckedChange={(checked) => setAccepts(checked === true)}
            />
          )}
          {proposal && accepts && <ProposedModels proposal={proposal} name={name} />}
        </div>
      )}
    </Form>
  );
}
