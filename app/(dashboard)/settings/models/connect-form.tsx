import { type ReactNode, use, useState } from "react";
import { toast } from "sonner";
import { overwriteOf, trpcClient } from "@/app/_lib/trpc";
import { CloseContext } from "@/app/_ui/dialog";
import { ActForm, type Fields } from "@/app/_ui/form";
import { Field, Input, SecretInput, Select } from "@/app/_ui/inputs";
import type { Provider } from "@/server/core/models/providers";
import { ModelInput, type ModelsPageData, saveModels } from "./parts";
import { PRESETS, type Preset, SUGGESTED_MODELS } from "./presets";

interface ConnectFormProps {
  settings: ModelsPageData;
  /** Without one, the person chooses among all, and the model that answers becomes the default. */
  provider?: Provider;
}

function namesOf(provider: Provider, models: (string | null)[]): string[] {
  return models.flatMap((model) => (model?.startsWith(`${provider}:`) ? [model.slice(provider.length + 1)] : []));
}

/** Tries a provider's address and key on a model, and stores them if it answers. */
export function ConnectForm({ settings: latest, provider: only }: ConnectFormProps): ReactNode {
  // The form keeps the settings as they were when it opened, whatever has been fetched since.
  const [settings] = useState(latest);
  const presets = PRESETS.filter(({ provider }) => !only || provider === only);
  const connectionOf = (provider?: Provider) => settings.connections.find((each) => each.provider === provider);
  const withAddress = (preset: Preset): Preset => {
    const current = connectionOf(preset.provider)?.baseUrl;
    const isOnlyPreset = preset.provider !== "openai-compatible" || !preset.baseUrl;
    return current && isOnlyPreset ? { ...preset, baseUrl: current } : preset;
  };
  const [choice, setChoice] = useState(() => {
    const all = presets.map(withAddress);
    return all.find(({ provider, baseUrl }) => baseUrl === connectionOf(provider)?.baseUrl) ?? all[0] ?? PRESETS[0];
  });
  const { provider, baseUrl } = choice;
  const connection = connectionOf(provider);
  const hasKey =
    Boolean(connection?.keySource) &&
    baseUrl === (connection?.baseUrl ?? presets.find((each) => each.provider === provider)?.baseUrl);
  const inUse = settings.default ?? settings.fromEnv;
  const becomesDefault = !only || !inUse;

  async function connect({ text, overwrite }: Fields): Promise<void> {
    const model = `${provider}:${text("model").trim().replace(`${provider}:`, "")}`;
    const shown = {
      address: (connection?.saved && connection.baseUrl) || null,
      key: connection?.keySource === "settings" ? ("stored" as const) : null,
    };
    const apiKey = text("apiKey");
    await trpcClient.models.connect.mutate({ provider, baseUrl, apiKey, testWith: model, shown, overwrite });
    if (!becomesDefault) return;
    await saveModels({ default: model, shown: { default: settings.default } }).catch((error) => {
      if (!overwriteOf(error)) throw error;
      toast.info("Someone else has chosen the default model meanwhile, and it stays.");
    });
  }
  return (
    <ActForm
      keepsText
      submit="Save and test"
      success="The model answered"
      send={connect}
      onDone={use(CloseContext)}
      className={only ? "" : "sm:grid-cols-2"}
    >
      {presets.length > 1 && (
        <Field label="Provider">
          <Select
            options={presets.map(({ name }) => name)}
            value={choice.name}
            onValue={(name) => setChoice(withAddress(presets.find((each) => each.name === name) ?? choice))}
          />
        </Field>
      )}
      <Field label="Address">
        <Input type="url" value={baseUrl} onValue={(typed) => setChoice({ ...choice, baseUrl: typed })} required />
      </Field>
      <Field
        label="API key"
        hint={`Stored encrypted, and only sent to this address.${provider === "openai-compatible" ? " A local server may need none." : ""}`}
      >
        <SecretInput key={choice.name} name="apiKey" stored={hasKey} />
      </Field>
      <Field
        label="Model"
        hint={becomesDefault ? "It becomes the default once it answers." : "Only for the test: one small call."}
      >
        <ModelInput
          key={provider}
          name="model"
          placeholder="As the provider names it"
          defaultValue={namesOf(provider, [inUse, ...SUGGESTED_MODELS])[0]}
          suggestions={namesOf(provider, SUGGESTED_MODELS)}
          required
        />
      </Field>
    </ActForm>
  );
}
