import type { ReactNode } from "react";
import { act, trpcClient } from "@/app/_lib/trpc";
import { useGlance } from "@/app/_lib/use-glance";
import { useCan, useMe } from "@/app/_lib/use-me";
import { Button } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";

const BANNER = "rounded-none border-b px-4 md:px-5";

/** What a person must know on whatever page they are. */
export function Banners(): ReactNode {
  const { notice } = useMe();
  const glance = useGlance();
  const resume = useCan("manage-instance") && (
    <Button size="sm" onClick={() => act(trpcClient.health.pause.mutate({ paused: false }))} className="-my-1 text-fg">
      Resume
    </Button>
  );
  return (
    <>
      {notice && (
        <Callout tone="accent" className={BANNER}>
          {notice}
        </Callout>
      )}
      {glance?.paused && (
        <Callout tone="warning" action={resume} className={BANNER}>
          Everything is paused until an admin resumes it.
        </Callout>
      )}
      {glance?.workers === 0 && (
        <Callout tone="warning" className={BANNER}>
          No worker is running, so runs stand still. Start one with{" "}
          <code className="font-mono text-xs">millwright worker</code>.
        </Callout>
      )}
    </>
  );
}
