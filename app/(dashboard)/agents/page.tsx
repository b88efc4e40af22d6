"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Bot, MessagesSquare, Plus, Scale, Upload } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { readFile } from "@/app/_lib/read-file";
import { type Outputs, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Badge } from "@/app/_ui/badge";
import { ButtonLink } from "@/app/_ui/button";
import { FileButton } from "@/app/_ui/file-button";
import { Page } from "@/app/_ui/page-frame";
import { Row, RowsSection } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";

function ImportButton(): ReactNode {
  const router = useRouter();
  const save = useMutation({
    mutationFn: async (file: File) => trpcClient.agents.save.mutate({ text: await readFile(file), file: file.name }),
    onSuccess({ name, number, changed }) {
      toast.success(changed ? `Saved as version ${number}` : `It is the same as version ${number}`);
      router.push(`/agents/${name}`);
    },
  });
  return (
    <FileButton
      icon={Upload}
      loading={save.isPending}
      input={{ "aria-label": "AGENT.md file" }}
      onFile={(file) => save.mutate(file)}
    >
      Import
    </FileButton>
  );
}

function agentRow({
  name,
  description,
  model,
  number,
  version,
  builtIn,
  at,
}: Outputs["agents"]["list"][number]): ReactNode {
  return (
    <Row key={name} href={`/agents/${name}`} icon={Bot} title={name} detail={description}>
      {model && <span className="font-mono caption">{model}</span>}
      {at && <Time at={at} className="caption" />}
      <Badge>{builtIn ? version : `Version ${number}`}</Badge>
    </Row>
  );
}

export default function AgentsPage(): ReactNode {
  const actions = (
    <>
      <ButtonLink variant="ghost" icon={Scale} href="/compare">
        Compare
      </ButtonLink>
      {useCan("manage-agents") && (
        <>
          <ButtonLink icon={MessagesSquare} href="/builder">
            Builder
          </ButtonLink>
          <ImportButton />
          <ButtonLink variant="primary" icon={Plus} href="/agents/new">
            New agent
          </ButtonLink>
        </>
      )}
    </>
  );
  return (
    <Page title="Agents" actions={actions}>
      <Loaded query={useQuery(trpc.agents.list.queryOptions())}>
        {(agents) => (
          <>
            <RowsSection
              title="Custom"
              description="Each works once a project gives it a part, on that project's Agents tab."
              empty="None yet. Describe one to the builder, write one, import an AGENT.md, or copy a built-in agent."
            >
              {agents.filter(({ builtIn }) => !builtIn).map(agentRow)}
            </RowsSection>
            <RowsSection
              title="Built in"
              description="Each plays its role, unless a project puts a custom agent in its place."
            >
              {agents.filter(({ builtIn }) => builtIn).map(agentRow)}
            </RowsSection>
          </>
        )}
      </Loaded>
    </Page>
  );
}
