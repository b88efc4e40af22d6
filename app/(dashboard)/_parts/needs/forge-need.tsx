import type { ReactNode } from "react";
import { ForgeNotes } from "../forge-notes";
import { Answers, cancelAction, type NeedProps } from "./small-needs";

/** It is answered on the forge, and the run notices. */
export function ForgeNeed({ runId, need, allowed, acts }: NeedProps): ReactNode {
  return (
    <>
      <p className="wrap-anywhere">{need.detail}</p>
      <ForgeNotes runId={runId} />
      <Answers allowed={allowed} actions={[cancelAction(runId, acts)]} />
    </>
  );
}
