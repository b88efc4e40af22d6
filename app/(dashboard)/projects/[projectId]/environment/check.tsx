import { useSubscription } from "@trpc/tanstack-react-query";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { errorText, trpc } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Section } from "@/app/_ui/card";
import { LogView } from "../../../_parts/gates/log-view";

const MAX_SHOWN = 500_000;

export function Check({ projectId }: { projectId: string }): ReactNode {
  const [running, setRunning] = useState(false);
  const [output, setOutput] = useState("");
  const [verdict, setVerdict] = useState<{ passed: boolean; text: string } | null>(null);
  function end(result: typeof verdict): void {
    setVerdict(result);
    setRunning(false);
  }
  useSubscription(
    trpc.environments.check.subscriptionOptions(
      { projectId },
      {
        enabled: running,
        onError: (error) => end({ passed: false, text: errorText(error) }),
        onData(news) {
          if (news.type === "verdict") end(news);
          else setOutput((before) => (news.type === "started" ? "" : (before + news.text).slice(-MAX_SHOWN)));
        },
      },
    ),
  );
  const toggle = (): void => {
    setVerdict(null);
    setRunning(!running);
  };
  return (
    <Section
      title="Check"
      description="Runs set-up and every gate on the default branch, with no model, while this page is open."
      actions={
        <Button icon={running ? undefined : Play} onClick={toggle}>
          {running ? "Stop the check" : "Run the check"}
        </Button>
      }
    >
      {(running || output) && <LogView label="The check's output" text={output || "Fetching the repository…"} />}
      {verdict && <Callout tone={verdict.passed ? "success" : "danger"}>{verdict.text.trim()}</Callout>}
    </Section>
  );
}
