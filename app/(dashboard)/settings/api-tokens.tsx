import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Outputs, trpc } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { CopyField } from "@/app/_ui/copy-field";
import { Confirm, Dialog } from "@/app/_ui/dialog";
import { Form } from "@/app/_ui/form";
import { Field, Input, Select } from "@/app/_ui/inputs";
import { Row, Rows } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";

function NewToken({ onClose }: { onClose: () => void }): ReactNode {
  const create = useMutation(trpc.account.createToken.mutationOptions({ meta: { inlineError: true } }));
  const description = create.data
    ? "Copy it now. It will not be shown again."
    : "It can do whatever your role can, until you revoke it.";
  return (
    <Dialog title="New API token" description={description} onClose={onClose}>
      {create.data ? (
        <CopyField label="API token" value={create.data.token} autoFocus />
      ) : (
        <Form
          mutation={create}
          submit="Create token"
          onSubmit={({ text }) => create.mutate({ name: text("name"), days: Number(text("days")) || null })}
        >
          <Field label="Name">
            <Input name="name" placeholder="My laptop" required />
          </Field>
          <Field label="Expires">
            <Select name="days" defaultValue="90">
              <option value="30">In 30 days</option>
              <option value="90">In 90 days</option>
              <option value="365">In a year</option>
              <option value="">Never</option>
            </Select>
          </Field>
        </Form>
      )}
    </Dialog>
  );
}

function TokenRow({
  token: { id, name, lastUsedAt, expiresAt },
}: {
  token: Outputs["account"]["tokens"][number];
}): ReactNode {
  const [asking, setAsking] = useState(false);
  const revoke = useMutation(trpc.account.revokeToken.mutationOptions({ meta: { success: "Token revoked" } }));
  const used = lastUsedAt ? (
    <>
      Last used <Time at={lastUsedAt} />
    </>
  ) : (
    "Never used"
  );
  const ends = expiresAt ? (
    <>
      {expiresAt < new Date() ? "expired" : "expires"} <Time at={expiresAt} />
    </>
  ) : (
    "never expires"
  );
  return (
    <Row
      lead={<KeyRound className="text-muted" />}
      title={name}
      detail={
        <>
          {used} · {ends}
        </>
      }
    >
      <Button size="sm" onClick={() => setAsking(true)}>
        Revoke
      </Button>
      {asking && (
        <Confirm
          title={`Revoke ${name}?`}
          description="Whatever uses it stops working at once."
          action="Revoke token"
          onConfirm={() => revoke.mutate({ id })}
          onClose={() => setAsking(false)}
        />
      )}
    </Row>
  );
}

export function ApiTokens(): ReactNode {
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="API tokens"
      description="For the command line and scripts on other machines."
      actions={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          New token
        </Button>
      }
    >
      <Loaded query={useQuery(trpc.account.tokens.queryOptions())}>
        {(tokens) => (
          <Rows empty="You have no API tokens.">
            {tokens.map((token) => (
              <TokenRow key={token.id} token={token} />
            ))}
          </Rows>
        )}
      </Loaded>
      {adding && <NewToken onClose={() => setAdding(false)} />}
    </Section>
  );
}
