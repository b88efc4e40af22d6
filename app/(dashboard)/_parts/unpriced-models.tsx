import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { act, trpc } from "@/app/_lib/trpc";
import { Button } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { DialogButton } from "@/app/_ui/dialog";
import { saveModels } from "../settings/models/parts";
import { PriceDialog } from "../settings/models/prices";

const FREE = { inputPerMillion: 0, outputPerMillion: 0 };

export function PriceAnswers({ model }: { model: string }): ReactNode {
  const markFree = (): void => act(saveModels({ shown: { prices: {} }, prices: { [model]: FREE } }), "Saved");
  return (
    <div className="flex flex-wrap gap-2">
      <DialogButton dialog={<PriceDialog prices={{}} model={model} />}>Give its price</DialogButton>
      <Button onClick={markFree}>It is free</Button>
    </div>
  );
}

/** Asks for each price that a budget in dollars would have to wait for. */
export function UnpricedModels(): ReactNode {
  return useQuery(trpc.models.unpriced.queryOptions()).data?.map((model) => (
    <Callout key={model} tone="warning">
      <p className="mb-2">{model} has no price. Under a budget in dollars, its calls wait until it has one.</p>
      <PriceAnswers model={model} />
    </Callout>
  ));
}
