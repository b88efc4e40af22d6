"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { useRouter, useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Page } from "@/app/_ui/page-frame";
import { Loaded } from "@/app/_ui/states";
import { AgentEditor } from "../agent-editor";

const BLANK = `---
name: my-agent
description: What it is good at. The planner reads this when it assigns a specialist.
---

Its instructions.
`;

export default function NewAgentPage(): ReactNode {
  const router = useRouter();
  const from = useSearchParams().get("from");
  const original = useQuery(trpc.agents.read.queryOptions(from ? { name: from } : skipToken));
  const editor = (text: string): ReactNode => (
    <AgentEditor
      text={text}
      isNew
      onSaved={(name) => router.push(`/agents/${name}`)}
      onCancel={() => router.push("/agents")}
    />
  );
  return (
    <Page title="New agent" width="narrow" crumbs={[{ href: "/agents", label: "Agents" }]}>
      {from ? (
        <Loaded query={original}>{({ text }) => editor(text.replace(/^name:.*$/m, `name: my-${from}`))}</Loaded>
      ) : (
        editor(BLANK)
      )}
    </Page>
  );
}
