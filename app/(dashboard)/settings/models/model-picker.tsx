import { Check } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { formatCount, formatUsd, plural, sentence } from "@/app/_lib/format";
import { Badge } from "@/app/_ui/badge";
import { Field, Input } from "@/app/_ui/inputs";
import type { ListedModel } from "@/server/core/models/listed-model";
import type { Proposal } from "@/server/core/models/propose-models";
import { type Listing, usableModels } from "./listings";
import { EXACT_TEXT } from "./parts";

/** A model's id without its connection. */
export function nameIn(id = ""): string {
  return id.slice(id.indexOf(":") + 1);
}

/** A person may type the name alone, or paste the whole id. */
export function idOf(connection: string, typed: string): string {
  const name = typed.trim();
  return name.startsWith(`${connection}:`) ? name : `${connection}:${name}`;
}

function factsOf({ basedOn, facts, price }: ListedModel): string {
  const known = [
    basedOn,
    facts.window && `${formatCount(facts.window)} window`,
    facts.outputLimit && `${formatCount(facts.outputLimit)} output`,
    facts.callsTools && "tools",
    facts.seesImages && "images",
    facts.thinking && facts.thinking !== "none" && "thinking",
    price && `${formatUsd(price.inputPerMillion)} in, ${formatUsd(price.outputPerMillion)} out`,
  ];
  return known.filter(Boolean).join(" · ");
}

function matching(models: ListedModel[], search: string): ListedModel[] {
  const words = search.toLowerCase().split(/\s+/);
  return models.filter(({ name, title = "", aliases = [] }) => {
    const text = [name, title, ...aliases].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

interface ModelPickerProps {
  /** Null where the provider could not be asked. */
  listing: Listing | null;
  name: string;
  onName: (name: string) => void;
  /** What the chosen model is for. */
  hint: string;
}

/** A field for a model's name. Typing in it searches the provider's list, which is shown below it. */
export function ModelPicker({ listing, name, onName, hint }: ModelPickerProps): ReactNode {
  const group = useId();
  const [search, setSearch] = useState("");
  // The one that is chosen at first comes first, so that it shows without scrolling.
  const [first] = useState(name);
  const models = usableModels(listing ?? undefined).sort((a, b) => Number(b.name === first) - Number(a.name === first));
  const found = matching(models, search);
  const noList = listing?.models ? "It lists no models, so type a name." : "There is no list, so type its name.";
  return (
    <div className="col-span-full grid min-w-0 gap-2">
      <Field label="Model" hint={`${models.length > 0 ? "Choose one, or type to search." : noList} ${hint}`}>
        <Input
          {...EXACT_TEXT}
          name="model"
          value={name}
          onValue={(typed) => {
            setSearch(typed);
            onName(typed);
          }}
          placeholder="As the provider names it"
          required
          autoFocus
        />
      </Field>
      {found.length > 0 && (
        <div
          role="radiogroup"
          aria-label="Listed models"
          className="max-h-48 divide-y overflow-y-auto rounded-md border"
        >
          {found.map((model) => (
            <label
              key={model.name}
              className="relative flex items-center gap-2 px-2.5 py-1.5 hover:bg-hover has-checked:bg-accent/5 has-focus-visible:inset-ring-2 has-focus-visible:inset-ring-accent"
            >
              <input
                type="radio"
                name={group}
                checked={model.name === name}
                onChange={() => onName(model.name)}
                className="peer absolute inset-0 appearance-none outline-none"
              />
              <span className="min-w-0 flex-1">
                <span className="wrap-anywhere block font-medium">{model.name}</span>
                <span className="block caption">{factsOf(model)}</span>
              </span>
              {model.facts.callsTools === false && <Badge tone="warning">No tool calls</Badge>}
              {model.stage && <Badge>{sentence(model.stage)}</Badge>}
              <Check className="invisible text-accent peer-checked:visible" />
            </label>
          ))}
        </div>
      )}
      {models.length > 0 && (
        <p role="status" className="caption">
          {found.length < models.length && `${found.length} of `}
          {plural(models.length, "model")}.{found.some(({ price }) => price) && " Prices are per million tokens."}
        </p>
      )}
    </div>
  );
}

/** Who would use which model, with `name` as the default. */
export function ProposedModels({ proposal, name }: { proposal: Proposal | null; name: string }): ReactNode {
  const others = Object.entries({ ...proposal?.roles, "stronger model": proposal?.stronger });
  const uses = new Map([[name, [others.some(([, id]) => id) ? "Every other role" : "Every role"]]]);
  for (const [use, id] of others) {
    if (id && nameIn(id) !== name) uses.set(nameIn(id), [...(uses.get(nameIn(id)) ?? []), sentence(use)]);
  }
  return (
    <dl className="col-span-full grid gap-x-4 rounded-md bg-subtle px-3 py-2 sm:grid-cols-2 sm:gap-y-1">
      {[...uses].toReversed().map(([model, roles]) => (
        <div key={model} className="contents">
          <dt className="text-muted">{roles.join(", ")}</dt>
          <dd className="wrap-anywhere font-medium max-sm:mb-1">{model || "–"}</dd>
        </div>
      ))}
    </dl>
  );
}
