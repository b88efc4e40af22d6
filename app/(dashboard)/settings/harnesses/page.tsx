"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { Badge } from "@/app/_ui/badge";
import { DialogButton } from "@/app/_ui/dialog";
import { Row, RowsSection } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { EditHarness, HARNESS_HINTS, HARNESS_NAMES } from "./edit-harness";

export default function HarnessesPage(): ReactNode {
  return (
    <Loaded query={useQuery(trpc.harnesses.list.queryOptions())}>
      {(roles) => (
        <RowsSection
          title="Who does each role's work"
          description="Whichever it is, its work ends in the same commit and meets the same gates."
        >
          {roles.map(({ role, saved, used }) => (
            <Row key={role} title={sentence(role)} detail={(saved || role === "default") && HARNESS_HINTS[used.kind]}>
              <Badge tone={saved ? "accent" : "neutral"}>{HARNESS_NAMES[used.kind]}</Badge>
              <DialogButton size="sm" aria-label={`Change ${role}`} dialog={<EditHarness role={role} saved={saved} />}>
                Change
              </DialogButton>
            </Row>
          ))}
        </RowsSection>
      )}
    </Loaded>
  );
}
