import { Pencil, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { act } from "@/app/_lib/trpc";
import { Button, IconButton } from "@/app/_ui/button";
import { Section } from "@/app/_ui/card";
import { useDialog } from "@/app/_ui/dialog";
import { EditDialog } from "@/app/_ui/edit-form";
import type { Fields } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { Row, Rows } from "@/app/_ui/rows";
import { findListed } from "@/server/core/models/listed-model";
import { listedSoFar } from "./listings";
import { nameIn } from "./model-picker";
import { ModelInput, type ModelsPageData, saveModels } from "./parts";

type Price = ModelsPageData["prices"][string];

const PARTS = [
  { name: "inputPerMillion", label: "Input", required: true },
  { name: "outputPerMillion", label: "Output", required: true },
  { name: "cacheReadPerMillion", label: "Cache read", required: false },
  { name: "cacheWritePerMillion", label: "Cache write", required: false },
] as const;

export function PriceDialog({ prices, model }: { prices: ModelsPageData["prices"]; model: string }): ReactNode {
  const priceIn = ({ number }: Fields): Price =>
    Object.fromEntries(PARTS.map(({ name }) => [name, number(name)])) as Price;
  const quote = findListed(listedSoFar(model.split(":")[0] ?? "") ?? [], nameIn(model))?.price;
  return (
    <EditDialog
      title="Set a price"
      description="In US dollars per million tokens. It holds for calls from now on."
      saved={{ prices }}
      className="grid-cols-2"
      send={(fields, edit) =>
        saveModels({ prices: { ...edit.shown.prices, [fields.text("model")]: priceIn(fields) }, ...edit })
      }
    >
      {(shown) => (
        <>
          <Field label="Model" className="col-span-full">
            <ModelInput name="model" defaultValue={model} readOnly={model !== ""} required />
          </Field>
          {PARTS.map(({ name, label, required }) => (
            <Field key={name} label={label}>
              <Input
                name={name}
                type="number"
                min={0}
                step="any"
                required={required}
                placeholder={required ? "" : "As input"}
                defaultValue={(shown.prices[model] ?? quote)?.[name]}
              />
            </Field>
          ))}
        </>
      )}
    </EditDialog>
  );
}

export function Prices({ settings: { prices } }: { settings: ModelsPageData }): ReactNode {
  const [dialog, open] = useDialog();
  const edit = (model: string): void => open(<PriceDialog prices={prices} model={model} />);
  function remove(model: string): void {
    const { [model]: _removed, ...rest } = prices;
    act(saveModels({ shown: { prices }, prices: rest }), "Saved");
  }
  return (
    <Section
      title="Prices"
      description="For a model that the built-in price list lacks, or a rate of your own."
      actions={
        <Button icon={Plus} onClick={() => edit("")}>
          Add price
        </Button>
      }
    >
      <Rows empty="The built-in price list is used. A price that it lacks shows as unknown.">
        {Object.entries(prices).map(([model, price]) => (
          <Row
            key={model}
            title={model}
            detail={`$${price.inputPerMillion} in · $${price.outputPerMillion} out, per million tokens`}
          >
            <IconButton size="sm" icon={Pencil} label={`Edit the price of ${model}`} onClick={() => edit(model)} />
            <IconButton size="sm" icon={Trash2} label={`Remove the price of ${model}`} onClick={() => remove(model)} />
          </Row>
        ))}
      </Rows>
      {dialog}
    </Section>
  );
}
