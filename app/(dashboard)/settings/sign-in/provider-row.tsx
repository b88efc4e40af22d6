import { type ReactNode, use } from "react";
import { act, trpcClient } from "@/app/_lib/trpc";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { CopyField } from "@/app/_ui/copy-field";
import { CloseContext, DialogButton } from "@/app/_ui/dialog";
import { EditDialog } from "@/app/_ui/edit-form";
import { Field, Input, SecretInput } from "@/app/_ui/inputs";
import { Row } from "@/app/_ui/rows";
import type { IdentityKind, IdentityProvider } from "@/server/team/sign-in-settings";

const KINDS = {
  github: {
    title: "GitHub",
    about: "An OAuth app on github.com or GitHub Enterprise Server.",
    address: "Address",
    url: "https://github.com",
    label: "GitHub",
  },
  oidc: {
    title: "OpenID Connect",
    about: "Google, Okta, Keycloak or any other provider.",
    address: "Issuer",
    url: "",
    label: "single sign-on",
  },
};

interface ProviderRowProps {
  kind: IdentityKind;
  provider: IdentityProvider | null;
  instanceUrl: string;
}

function ProviderDialog({ kind, provider, instanceUrl }: ProviderRowProps): ReactNode {
  const { title, address, ...defaults } = KINDS[kind];
  const close = use(CloseContext);
  const turnOff = (): void => act(trpcClient.signIn.saveProvider.mutate({ kind, provider: null }).then(close), "Saved");
  return (
    <EditDialog
      title={title}
      description="Register an application with this callback address, then enter what you are given."
      saved={provider}
      actions={
        provider && (
          <Button variant="danger" onClick={turnOff}>
            Turn off
          </Button>
        )
      }
      send={({ text }, edit) =>
        trpcClient.signIn.saveProvider.mutate({
          kind,
          provider: { url: text("url"), label: text("label"), clientId: text("clientId") },
          clientSecret: text("secret"),
          ...edit,
        })
      }
    >
      {(shown) => (
        <>
          <CopyField label="Callback address" value={`${instanceUrl}/api/auth/callback/${kind}`} />
          <Field label={address}>
            <Input
              name="url"
              type="url"
              defaultValue={(shown ?? defaults).url}
              placeholder="https://id.example.com"
              required
            />
          </Field>
          <Field label="Client ID">
            <Input name="clientId" defaultValue={shown?.clientId} autoComplete="off" required />
          </Field>
          <Field label="Client secret" hint="Stored encrypted.">
            <SecretInput name="secret" stored={shown !== null} required={!shown} />
          </Field>
          <Field label="Name on the button">
            <Input name="label" defaultValue={(shown ?? defaults).label} required />
          </Field>
        </>
      )}
    </EditDialog>
  );
}

export function ProviderRow(props: ProviderRowProps): ReactNode {
  const { kind, provider } = props;
  return (
    <Row title={KINDS[kind].title} detail={provider?.url ?? KINDS[kind].about}>
      {provider && (
        <Badge tone="success" dot>
          On
        </Badge>
      )}
      <DialogButton size="sm" dialog={<ProviderDialog {...props} />}>
        {provider ? "Edit" : "Set up"}
      </DialogButton>
    </Row>
  );
}
