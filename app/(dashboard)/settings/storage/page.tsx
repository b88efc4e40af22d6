"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useMe } from "@/app/_lib/use-me";
import { Card, Section } from "@/app/_ui/card";
import { type Fields, Form } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { Loaded } from "@/app/_ui/states";
import { can } from "@/server/core/permissions";
import { BULK, BULKS } from "@/server/core/storage/retention";
import { PurgeSecret } from "./purge-secret";

export default function StoragePage(): ReactNode {
  const { role } = useMe();
  const save = useMutation(
    trpc.storage.saveRetention.mutationOptions({ meta: { success: "Retention saved", inlineError: true } }),
  );
  const submit = ({ number }: Fields): void =>
    save.mutate(Object.fromEntries(BULKS.map((kind) => [kind, number(kind) ?? null])));
  return (
    <Loaded query={useQuery(trpc.storage.retention.queryOptions())}>
      {(retention) => (
        <>
          <Section
            title="Retention"
            description="For how many days after a run's end its bulky logs are kept. Workers remove older ones within the hour, for good. Decisions, evidence and submitted commits always stay."
          >
            <Card className="p-4">
              <Form mutation={save} submit="Save retention" onSubmit={submit} className="items-start sm:grid-cols-2">
                {BULKS.map((kind) => (
                  <Field key={kind} label={BULK[kind].name} hint={BULK[kind].holds}>
                    <Input
                      name={kind}
                      type="number"
                      min={1}
                      defaultValue={retention[kind] ?? ""}
                      placeholder="For ever"
                    />
                  </Field>
                ))}
              </Form>
            </Card>
          </Section>
          {can(role, "purge") && <PurgeSecret />}
        </>
      )}
    </Loaded>
  );
}
