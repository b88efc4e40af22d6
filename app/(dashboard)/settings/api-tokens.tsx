import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { type Outputs, trpc, trpcClient } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { CopyField } from "@/app/_ui/copy-field";
import { ConfirmButton, DialogButton, type DialogProps, FormDialog } from "@/app/_ui/dialog";
import type { Fields } from "@/app/_ui/form";
import { Field, Input, Select } from "@/app/_ui/inputs";
import { LoadedRows, Row } from "@/app/_ui/rows";
import { Time } from "@/app/_ui/time";

const EXPIRIES = { 30: "In 30 days", 90: "In 90 days", 365: "In a year", "": "Never" };

async function createToken({ text, number }: Fields): Promise<Partial<DialogProps>> {
  const { token } = await trpcClient.account.createToken.mutate({ name: text("name"), days: number("days") ?? null });
  const children = <CopyField label="API token" value={token} autoFocus />;
  return { description: "Copy it now. It will not be shown again.", children };
}

function NewToken(): ReactNode {
  return (
    <FormDialog
      title="New API token"
      description="It can do whatever your role can, until you revoke it."
      submit="Create token"
      send={createToken}
    >
      <Field label="Name">
        <Input name="name" placeholder="My laptop" required />
      </Field>
      <Field label="Expires">
        <Select name="days" defaultValue="90" options={Object.entries(EXPIRIES)} />
      </Field>
    </FormDialog>
  );
}

function TokenRow({ token }: { token: Outputs["account"]["tokens"][number] }): ReactNode {
  const { id, name, lastUsedAt, expiresAt } = token;
  const ends = expiresAt && (expiresAt < new Date() ? "expired " : "expires ");
  const detail = (
    <>
      {lastUsedAt ? "Last used " : "Never used"}
      {lastUsedAt && <Time at={lastUsedAt} />} · {ends ?? "never expires"}
      {expiresAt && <Time at={expiresAt} />}
    </>
  );
  return (
    <Row icon={KeyRound} title={name} detail={detail}>
      <ConfirmButton
        button={<Button size="sm">Revoke</Button>}
        title={`Revoke ${name}?`}
        description="Whatever uses it stops working at once."
        action="Revoke token"
        success="Token revoked"
        send={() => trpcClient.account.revokeToken.mutate({ id })}
      />
    </Row>
  );
}

export function ApiTokens(): ReactNode {
  const add = (
    <DialogButton icon={Plus} dialog={<NewToken />}>
      New token
    </DialogButton>
  );
  return (
    <Section title="API tokens" description="For the command line and scripts on other machines." actions={add}>
      <LoadedRows query={useQuery(trpc.account.tokens.queryOptions())} empty="You have no API tokens.">
        {(token) => <TokenRow key={token.id} token={token} />}
      </LoadedRows>
    </Section>
  );
}
