import { useMutation, useQuery } from "@tanstack/react-query";
import { ExternalLink, Play } from "lucide-react";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Button } from "@/app/_ui/button";
import { ErrorCallout } from "@/app/_ui/callout";
import { Row, Rows } from "@/app/_ui/rows";
import { Time, useNow } from "@/app/_ui/time";
import { Commit, NewTabLink } from "../../../_parts/text";

/** Starts the head's app in a sandbox, where the repository names one. */
export function Preview({ runId, head }: { runId: string; head: string }): ReactNode {
  const available = useQuery(trpc.previews.available.queryOptions({ runId }, { enabled: useCan("approve") }));
  const start = useMutation(trpc.previews.start.mutationOptions({ meta: { inlineError: true } }));
  const stop = useMutation(trpc.previews.stop.mutationOptions({ onSuccess: () => start.reset() }));
  const now = useNow(10_000);
  if (!available.data) return null;
  const running = start.data && start.data.endsAt > now ? start.data : null;
  const detail = running ? (
    <>
      <Commit hash={running.commit} />
      {running.commit !== head && ", which is no longer the head,"} stops <Time at={running.endsAt} />.
    </>
  ) : (
    "Click through the app as it would be merged, in a sandbox."
  );
  return (
    <>
      <Rows>
        <Row title="Preview" detail={detail}>
          {running ? (
            <>
              <NewTabLink
                href={`/api/runs/${runId}/previews/${running.key}`}
                className="link flex items-center gap-1.5"
              >
                <ExternalLink /> Open the preview
              </NewTabLink>
              <Button loading={stop.isPending} onClick={() => stop.mutate({ runId })}>
                Stop the preview
              </Button>
            </>
          ) : (
            <Button icon={Play} loading={start.isPending} onClick={() => start.mutate({ runId })}>
              Start a preview
            </Button>
          )}
        </Row>
      </Rows>
      <ErrorCallout error={start.error} />
    </>
  );
}
