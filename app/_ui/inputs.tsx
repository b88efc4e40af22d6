import { Check, ChevronsUpDown } from "lucide-react";
import { Checkbox as RadixCheckbox, Switch as RadixSwitch } from "radix-ui";
import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId } from "react";
import { cn } from "@/app/_lib/cn";

// Phones zoom in on a field whose text is under 16 px.
const control =
  "w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 shadow-xs placeholder:text-muted/80 focus-visible:-outline-offset-1 disabled:opacity-60 pointer-coarse:text-[16px]";

type TextProps<Tag extends "input" | "textarea"> = ComponentProps<Tag> & {
  /** For paths, commands and other code. */
  mono?: boolean;
  onValue?: (value: string) => void;
};

export function Input({ mono, onValue, className, ...props }: TextProps<"input">): ReactNode {
  const style = cn(control, "h-8", mono && "font-mono text-xs", className);
  return <input onChange={({ target }) => onValue?.(target.value)} {...props} className={style} />;
}

/** For a key that is never shown again. `stored` says that leaving it empty keeps the one on the server. */
export function SecretInput({ stored, ...props }: ComponentProps<"input"> & { stored?: boolean }): ReactNode {
  return (
    <Input
      type="password"
      autoComplete="new-password"
      placeholder={stored ? "Leave empty to keep the stored one" : undefined}
      {...props}
    />
  );
}

export function Textarea({ mono, onValue, className, ...props }: TextProps<"textarea">): ReactNode {
  const style = cn(control, "block py-1.5", mono && "font-mono text-xs", className);
  return <textarea rows={3} onChange={({ target }) => onValue?.(target.value)} {...props} className={style} />;
}

export interface SelectProps<Value extends string = string> extends ComponentProps<"select"> {
  value?: Value;
  onValue?: (value: NoInfer<Value>) => void;
  /** They follow any options that are given as children. A string is its own label. */
  options?: (string | [value: string, label: ReactNode])[];
}

/** It wraps the browser's own control, which works better on a phone than any imitation. */
export function Select<Value extends string>(props: SelectProps<Value>): ReactNode {
  const { options, onValue, className, children, ...select } = props;
  const pairs = options?.map((option) => (typeof option === "string" ? ([option, option] as const) : option));
  return (
    <span className={cn("relative block min-w-0", className)}>
      <select
        {...select}
        onChange={({ target }) => onValue?.(target.value as Value)}
        className={cn(control, "h-8 appearance-none truncate pr-7")}
      >
        {children}
        {pairs?.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronsUpDown className="pointer-events-none absolute top-1/2 right-2 size-3.5 -translate-y-1/2 text-muted" />
    </span>
  );
}

interface Labelled {
  label: ReactNode;
  hint?: ReactNode;
}

interface FieldProps extends Labelled {
  className?: string;
  children: ReactElement<{ id?: string; "aria-describedby"?: string }>;
}

export function Field({ label, hint, className, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className={cn("grid min-w-0 content-start gap-1.5", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {cloneElement(children, { id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="caption">
          {hint}
        </p>
      )}
    </div>
  );
}

interface LimitFieldProps extends Labelled {
  name: string;
  value?: number | null;
  /** Allows cents. */
  usd?: boolean;
  /** What an empty field means. */
  unset?: string;
}

/** A positive number that may be left empty. */
export function LimitField({ label, hint, name, value, usd, unset = "No limit" }: LimitFieldProps): ReactNode {
  const step = usd ? 0.01 : 1;
  return (
    <Field label={label} hint={hint}>
      <Input name={name} type="number" min={step} step={step} placeholder={unset} defaultValue={value ?? ""} />
    </Field>
  );
}

function Toggle({ label, hint, children }: Labelled & { children: ReactElement<{ id?: string }> }): ReactNode {
  const id = useId();
  return (
    <div className="relative flex items-start gap-2.5">
      {cloneElement(children, { id })}
      <div className="min-w-0">
        <label htmlFor={id}>{label}</label>
        {hint && <p className="caption">{hint}</p>}
      </div>
    </div>
  );
}

export function Checkbox({ label, hint, ...props }: Labelled & ComponentProps<typeof RadixCheckbox.Root>): ReactNode {
  return (
    <Toggle label={label} hint={hint}>
      <RadixCheckbox.Root
        {...props}
        className="mt-0.5 grid size-4 shrink-0 place-items-center rounded border border-muted/70 text-white disabled:opacity-50 data-[state=checked]:border-primary data-[state=checked]:bg-primary"
      >
        <RadixCheckbox.Indicator>
          <Check className="size-3 stroke-3" />
        </RadixCheckbox.Indicator>
      </RadixCheckbox.Root>
    </Toggle>
  );
}

export function Switch({ label, hint, ...props }: Labelled & ComponentProps<typeof RadixSwitch.Root>): ReactNode {
  return (
    <Toggle label={label} hint={hint}>
      <RadixSwitch.Root
        {...props}
        className="h-5 w-8.5 shrink-0 rounded-full bg-muted/50 p-0.5 transition-colors disabled:opacity-50 data-[state=checked]:bg-primary"
      >
        <RadixSwitch.Thumb className="block size-4 rounded-full bg-white shadow-xs transition-transform data-[state=checked]:translate-x-3.5" />
      </RadixSwitch.Root>
    </Toggle>
  );
}
