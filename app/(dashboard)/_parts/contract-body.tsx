import type { ReactNode } from "react";
import { Markdown } from "@/app/_ui/markdown";
import type { Contract } from "@/server/core/run/plan/contract";
import { codes, Facts, Verbatim } from "./text";

export function ContractBody({ contract, granted }: { contract: Contract; granted?: string[] }): ReactNode {
  const { objective, criteria, claims, dependsOn, retires, tools, budget, priority, outputSchema } = contract;
  return (
    <div className="grid min-w-0 gap-3">
      <Markdown>{objective}</Markdown>
      <ol aria-label="Criteria" className="grid list-decimal gap-1 pl-5 marker:text-muted empty:hidden">
        {criteria.map((criterion, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a criterion is known by its number
          <li key={index}>
            <Markdown>{criterion}</Markdown>
          </li>
        ))}
      </ol>
      <Facts
        facts={[
          ["Claims", codes(claims)],
          ["Granted", codes(granted)],
          ["Depends on", codes(dependsOn)],
          ["Retires tests", codes(retires)],
          ["Enables gates", codes(contract.enables)],
          ["Specialist", contract.agent && codes([contract.agent])],
          ["Articles", codes(contract.articles)],
          ["Asks a researcher", contract.ahead?.researcher],
          ["Asks a designer", contract.ahead?.designer],
          ["Tools", tools && (codes(tools) || "None")],
          ["Budget", budget !== undefined && `${budget.toLocaleString("en")} tokens`],
          ["Priority", priority !== 0 && String(priority)],
          ["Output", outputSchema && <Verbatim key="schema">{JSON.stringify(outputSchema, null, 2)}</Verbatim>],
        ]}
      />
    </div>
  );
}
