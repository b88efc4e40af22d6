"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { useMe } from "@/app/_lib/use-me";
import { Card, Section } from "@/app/_ui/card";
import { EditForm } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { Loaded } from "@/app/_ui/states";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { BULK, BULKS, type Retention } from "@/server/core/storage/retention";
import { can } from "@/server/core/team/permissions";
import { PurgeSecret } from "./purge-secret";

function send({ number }: Fields, edit: Edit<Retention>): Promise<void> {
  const days = Object.fromEntries(BULKS.map((kind) => [kind, number(kind) ?? null]));
  return trpcClient.storage.saveRetention.mutate({ ...days, ...edit });
}

export default function StoragePage(): ReactNode {
  const { role } = useMe();
  return (
    <Loaded query={useQuery(trpc.storage.retention.queryOptions())}>
      {(retention) => (
        <>
          <Section
            title="Retention"
            description="For how many days after a run's end its bulky logs are kept. Workers remove older ones within the hour, for good. Decisions, evidence and submitted commits always stay."
          >
            <Card className="p-4">
              <EditForm
                saved={retention}
                send={send}
                submit="Save retention"
                success="Retention saved"
                className="items-start sm:grid-cols-2"
              >
                {(shown) =>
                  BULKS.map((kind) => (
                    <Field key={kind} label={BULK[kind].name} hint={BULK[kind].holds}>
                      <Input
                        name={kind}
                        type="number"
                        min={1}
                        defaultValue={shown[kind] ?? ""}
                        placeholder="For ever"
                      />
                    </Field>
                  ))
                }
              </EditForm>
            </Card>
          </Section>
          {can(role, "purge") && <PurgeSecret />}
        </>
      )}
    </Loaded>
  );
}
