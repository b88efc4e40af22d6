"use client";

import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { sentence } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { Badge } from "@/app/_ui/badge";
import { Button } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { Row, Rows } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { EditHarness } from "./edit-harness";
import { HARNESS_HINTS, HARNESS_NAMES } from "./names";

export default function HarnessesPage(): ReactNode {
  const [editing, setEditing] = useState<string | null>(null);
  return (
    <Loaded query={useQuery(trpc.harnesses.list.queryOptions())}>
      {(roles) => (
        <Section
          title="Who does each role's work"
          description="Whichever it is, its work ends in the same commit and meets the same gates."
        >
          <Rows>
            {roles.map(({ role, saved, used }) => (
              <Row key={role} title={sentence(role)} detail={(saved || role === "default") && HARNESS_HINTS[used.kind]}>
                <Badge tone={saved ? "accent" : "neutral"}>{HARNESS_NAMES[used.kind]}</Badge>
                <Button size="sm" aria-label={`Change ${role}`} onClick={() => setEditing(role)}>
                  Change
                </Button>
                {editing === role && <EditHarness role={role} saved={saved} onClose={() => setEditing(null)} />}
              </Row>
            ))}
          </Rows>
        </Section>
      )}
    </Loaded>
  );
}
