import { type ReactNode, useState } from "react";
import { sentence } from "@/app/_lib/format";
import type { Inputs } from "@/app/_lib/trpc";
import type { Fields } from "@/app/_ui/form";
import { Field, Input, SecretInput, Select, Textarea } from "@/app/_ui/inputs";
import { type CloudField, PROVIDER_TABLE, type Provider, settingsFields } from "@/server/core/models/providers";
import { type Connection, EXACT_TEXT } from "./parts";

type Way = "key" | "account" | "identity";

const IDENTITIES: Partial<Record<Provider, string>> = {
  bedrock: "Its AWS profile, SSO login or role.",
  vertex: "Its application default credentials.",
  azure: "Its managed or workload identity.",
};
const ADDRESS_EXAMPLES: Partial<Record<Provider, string>> = {
  azure: "https://NAME.openai.azure.com",
  "openai-compatible": "http://localhost:8000/v1",
};

/** What was entered in `ConnectionFields`. */
export function enteredConnection(
  provider: Provider,
  fields: Fields,
  before?: Connection,
): Inputs["models"]["listUnsaved"] {
  const { text, optional } = fields;
  const cloud = PROVIDER_TABLE[provider].account && settingsFields(provider).map(({ name }) => [name, text(name)]);
  return {
    provider,
    label: before ? before.label : optional("label"),
    baseUrl: optional("baseUrl"),
    apiKey: text("apiKey"),
    cloud: cloud && Object.fromEntries(cloud),
    // The stored credential is of no use to another way of signing in.
    forgetKey: cloud && text("way") !== before?.signIn,
  };
}

interface CloudInputProps {
  field: CloudField;
  before?: Connection;
  isRequired: boolean;
  isStored?: boolean;
}

function CloudInput({ field, before, isRequired, isStored }: CloudInputProps): ReactNode {
  const { name, title, isSecret, example } = field;
  const required = isRequired && !(isSecret && isStored);
  if (name === "serviceAccount") {
    const placeholder = isStored ? `Leave empty to keep ${before?.cloud.clientEmail}` : "Paste the whole file";
    return (
      <Field label={title} hint="Stored encrypted. Only its name, project and key are kept." className="col-span-full">
        <Textarea mono {...EXACT_TEXT} name={name} placeholder={placeholder} required={required} />
      </Field>
    );
  }
  return (
    <Field label={title}>
      {isSecret ? (
        <SecretInput
          name={name}
          required={required}
          stored={isStored}
          {...(!isRequired && { placeholder: "If it has one" })}
        />
      ) : (
        <Input
          {...EXACT_TEXT}
          name={name}
          defaultValue={before?.cloud[name]}
          placeholder={example}
          required={required}
        />
      )}
    </Field>
  );
}

interface ConnectionFieldsProps {
  provider: Provider;
  /** What the settings or the environment already say of it. */
  before?: Connection;
}

/** Where a provider is and how to sign in to it: only the fields that this provider, and this way of signing in, need. */
export function ConnectionFields({ provider, before }: ConnectionFieldsProps): ReactNode {
  const { address, credential, account } = PROVIDER_TABLE[provider];
  const cloudFields = settingsFields(provider);
  const firstAddress = before?.baseUrl ?? address ?? "";
  const [baseUrl, setBaseUrl] = useState(firstAddress);
  const [way, setWay] = useState<Way>(account && before?.isChosen && before.signIn !== "none" ? before.signIn : "key");
  const isStored = Boolean(before?.keySource) && before?.signIn === way && baseUrl === firstAddress;
  const ofAccount = [...(account?.fields ?? []), ...(account?.optional ?? [])];
  const placeFields = cloudFields.filter(({ name }) => !ofAccount.includes(name));
  const isAddressOptional = placeFields.length > 0;
  const isLocal = credential === "optional key";
  const addressHint = isAddressOptional
    ? "Only for a gateway or a private endpoint."
    : isLocal && "As the workers reach it.";
  return (
    <>
      {placeFields.map((field) => (
        <CloudInput
          key={field.name}
          field={field}
          before={before}
          isRequired={field.name === "region" || (field.name === "project" && way === "identity")}
        />
      ))}
      <Field label="Address" hint={addressHint}>
        <Input
          type="url"
          name="baseUrl"
          value={baseUrl}
          onValue={setBaseUrl}
          placeholder={isAddressOptional ? "The vendor's" : ADDRESS_EXAMPLES[provider]}
          required={!isAddressOptional}
        />
      </Field>
      {account && (
        <Field label="Sign in with" hint={way === "identity" && IDENTITIES[provider]}>
          <Select
            name="way"
            value={way}
            onValue={setWay}
            options={[
              ["key", "API key"],
              ["account", sentence(account.title)],
              ["identity", "The worker's own identity"],
            ]}
          />
        </Field>
      )}
      {way === "key" && (
        <Field
          label="API key"
          hint={`Stored encrypted, and only sent to this address.${isLocal ? " A local server may need none." : ""}`}
        >
          <SecretInput
            name="apiKey"
            stored={isStored}
            required={!isStored && !isLocal}
            {...(isStored &&
              before?.keySource === "environment" && { placeholder: "Leave empty to use the environment's" })}
          />
        </Field>
      )}
      {way === "account" &&
        cloudFields
          .filter(({ name }) => ofAccount.includes(name))
          .map((field) => (
            <CloudInput
              key={field.name}
              field={field}
              before={before}
              isRequired={account?.fields.includes(field.name) ?? false}
              isStored={isStored}
            />
          ))}
    </>
  );
}
