import type { ReactNode } from "react";
import { TableSection } from "@/app/_ui/table";
import { placeOf, type UngatedCheck } from "@/server/core/ci/ungated-check";
import { Code } from "../../../_parts/text";

export function UngatedChecks({ checks }: { checks: UngatedCheck[] }): ReactNode {
  if (checks.length === 0) return null;
  return (
    <TableSection
      title="CI checks with no gate"
      description="The run will not make these checks, so CI may still fail after it. Add a gate for any that matters."
      items={checks}
      keyOf={(check) => JSON.stringify(check)}
      columns={[
        { header: "Check", cell: ({ command }) => <Code>{command}</Code>, className: "w-2/5" },
        { header: "Where", cell: placeOf, className: "wrap-anywhere text-muted" },
        { header: "Why it has no gate", cell: ({ reason }) => reason },
      ]}
    />
  );
}
