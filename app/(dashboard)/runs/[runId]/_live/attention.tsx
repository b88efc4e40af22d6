import { Info } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, ButtonLink } from "@/app/_ui/button";
import { CloseContext, Dialog } from "@/app/_ui/dialog";
import { NEED_KINDS, pageOf } from "../../../_parts/needs/kinds";
import { NeedPanel } from "../../../_parts/needs/need-panel";
import { RefusedHost } from "../../../_parts/refused-host";
import { TEXT_TONES } from "../../../_parts/status";
import { useRun } from "../run-context";

const LINE = "flex min-h-11 items-center gap-2.5 border-b bg-subtle px-4 py-1.5 md:px-5";

/** What waits for a person in this run. */
export function Attention(): ReactNode {
  const { runId, head } = useRun();
  const [openKey, open] = useState<string | null>(null);
  const opened = head.needs.find(({ key }) => key === openKey);
  // An answered need is forgotten, so that its dialog does not open by itself if the need arises again.
  if (openKey && !opened) open(null);
  return (
    <>
      {head.modelNote && head.endedAt === null && (
        <p className={`${LINE} shrink-0 text-muted`}>
          <Info />
          <span className="wrap-anywhere min-w-0 whitespace-pre-line">{head.modelNote}</span>
        </p>
      )}
      <ul aria-label="Needs a person" className="max-h-40 shrink-0 overflow-y-auto empty:hidden">
        {head.needs.map((need) => {
          const { icon: Icon, tone } = NEED_KINDS[need.kind];
          const page = pageOf(runId, need);
          return (
            <li key={need.key} className={LINE}>
              <Icon className={TEXT_TONES[tone]} />
              <span className="min-w-0 flex-1 truncate">
                <span className="mr-2 font-medium">{need.title}</span>{" "}
                <span className="text-muted">{need.detail.slice(0, 300)}</span>
              </span>
              {page ? (
                <ButtonLink size="sm" variant="primary" href={page.href}>
                  {page.label}
                </ButtonLink>
              ) : (
                <Button size="sm" variant="primary" onClick={() => open(need.key)}>
                  {need.kind === "cache" ? "Read" : "Answer"}
                </Button>
              )}
            </li>
          );
        })}
        {head.endedAt === null &&
          head.refusedHosts.map((host) => <RefusedHost key={host} runId={runId} host={host} className={LINE} />)}
      </ul>
      {opened && (
        <CloseContext value={() => open(null)}>
          <Dialog wide title={opened.title}>
            <NeedPanel runId={runId} need={opened} />
          </Dialog>
        </CloseContext>
      )}
    </>
  );
}
