"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { EditSection } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { LimitField } from "@/app/_ui/inputs";
import { Loaded } from "@/app/_ui/states";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { BULK, BULKS, type Retention } from "@/server/core/storage/retention";
import { PurgeSecret } from "./purge-secret";

function send({ number }: Fields, edit: Edit<Retention>): Promise<void> {
  const days = Object.fromEntries(BULKS.map((kind) => [kind, number(kind) ?? null]));
  return trpcClient.storage.saveRetention.mutate({ ...days, ...edit });
}

export default function StoragePage(): ReactNode {
  const mayPurge = useCan("purge");
  return (
    <Loaded query={useQuery(trpc.storage.retention.queryOptions())}>
      {(retention) => (
        <>
          <EditSection
            title="Retention"
            description="For how many days after a run's end its bulky logs are kept. Workers remove older ones within the hour, for good. Decisions, evidence and submitted commits always stay."
            saved={retention}
            send={send}
            submit="Save retention"
            success="Retention saved"
            className="items-start sm:grid-cols-2"
          >
            {(shown) =>
              BULKS.map((kind) => (
                <LimitField
                  key={kind}
                  label={BULK[kind].name}
                  hint={BULK[kind].holds}
                  name={kind}
                  value={shown[kind]}
                  unset="For ever"
                />
              ))
            }
          </EditSection>
          {mayPurge && <PurgeSecret />}
        </>
      )}
    </Loaded>
  );
}
