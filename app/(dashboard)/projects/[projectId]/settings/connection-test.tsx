import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { errorText, trpc } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";

export function ConnectionTest({ projectId }: { projectId: string }): ReactNode {
  const { mutate, data, error, isPending } = useMutation(
    trpc.environments.testConnection.mutationOptions({ meta: { inlineError: true } }),
  );
  return (
    <>
      <Button className="justify-self-start" loading={isPending} onClick={() => mutate({ projectId })}>
        Test the saved connection
      </Button>
      {error && <Callout tone="danger">{errorText(error)}</Callout>}
      {data && (
        <Callout tone="success">
          {data.commit ? `Fetched ${data.branch} at ${data.commit.slice(0, 10)}.` : "Reached it. It has no commit yet."}
        </Callout>
      )}
    </>
  );
}
