"use client";

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Button } from "@/app/_ui/button";
import { Page } from "@/app/_ui/page-frame";
import { Loaded } from "@/app/_ui/states";
import { ChatView } from "./chat-view";

export default function BuilderPage(): ReactNode {
  const [chatId, open] = useUrlState("chat");
  const chats = useQuery(trpc.chats.list.queryOptions());
  const title = chats.data?.find(({ id }) => id === chatId)?.title;
  return (
    <Page
      title={title ?? "Builder"}
      crumbs={title ? [{ href: "/builder", label: "Builder" }] : []}
      width="full"
      actions={
        chatId && (
          <Button icon={Plus} onClick={() => open("")}>
            New conversation
          </Button>
        )
      }
    >
      <Loaded query={chats}>
        <ChatView chatId={chatId} onOpen={open} />
      </Loaded>
    </Page>
  );
}
