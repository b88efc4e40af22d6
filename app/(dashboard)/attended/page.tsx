"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import { act, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { CopyField } from "@/app/_ui/copy-field";
import { Page } from "@/app/_ui/page-frame";
import { LoadedRows, Row } from "@/app/_ui/rows";

/** A lease lapses with no event to announce it. */
const REFRESH_MS = 5_000;

function release(runId: string, lease: number): void {
  act(trpcClient.attended.release.mutate({ runId, lease }), "Back in the queue");
}

export default function AttendedPage(): ReactNode {
  const openWork = useQuery(trpc.attended.list.queryOptions({}, { refetchInterval: REFRESH_MS }));
  const canSteer = useCan("steer");
  return (
    <Page title="Attended" width="narrow">
      <Section
        title="Open work"
        description="The work of roles whose harness is attended waits here for a person's own agent."
      >
        <LoadedRows
          query={openWork}
          empty="No attended work is open. An admin makes a role attended in Settings → Harnesses."
        >
          {({ runId, key, title, role, issue, holder }) => (
            <Row
              key={`${runId} ${key}`}
              href={`/runs/${runId}`}
              title={`${sentence(role)}${issue ? ` of ${issue}` : ""}`}
              detail={title}
            >
              <Badge tone={holder ? "accent" : "warning"}>{holder ? holder.by.name : "Waiting"}</Badge>
              {holder && canSteer && (
                <Button size="sm" onClick={() => release(runId, holder.number)}>
                  Release
                </Button>
              )}
            </Row>
          )}
        </LoadedRows>
      </Section>
      <Section
        title="Connect your agent"
        description="Add this MCP server to it, and use the prompt called build. On another machine, set MILLWRIGHT_URL to this address and MILLWRIGHT_TOKEN to a maintainer's API token."
      >
        <CopyField label="The MCP server's command" value="millwright work mcp" />
      </Section>
    </Page>
  );
}
