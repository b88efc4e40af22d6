import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { errorText, trpc } from "@/app/_lib/trpc";
import { Field, Input, Select } from "@/app/_ui/inputs";
import { PRESETS } from "@/server/core/recurring/presets";
import { formatInZone } from "@/server/core/recurring/wording";

const SCHEDULES = Object.entries(PRESETS).map(([name, { label }]): [string, string] => [name, label]);

interface ScheduleDraft {
  /** A preset's name, or empty for `cron`. */
  preset: string;
  cron: string;
  timeZone: string;
}

export function scheduleDraftOf({ cron, timeZone }: Omit<ScheduleDraft, "preset">): ScheduleDraft {
  return { cron, timeZone, preset: Object.keys(PRESETS).find((name) => PRESETS[name]?.cron === cron) ?? "" };
}

export function timingOf({ cron, timeZone }: ScheduleDraft): { schedule: string; timeZone: string } {
  return { schedule: cron, timeZone };
}

function Meaning({ value }: { value: ScheduleDraft }): ReactNode {
  const { data, error } = useQuery(
    trpc.recurring.explain.queryOptions(timingOf(value), { placeholderData: keepPreviousData, retry: false }),
  );
  const next = data?.nextAt && `${data.schedule}. Next: ${formatInZone(data.nextAt, data.timeZone)}.`;
  return (
    <p role="status" className={`col-span-full min-h-4 text-xs ${error ? "text-danger" : "text-muted"}`}>
      {error ? errorText(error) : next}
    </p>
  );
}

interface ScheduleFieldsProps {
  value: ScheduleDraft;
  onChange: (value: ScheduleDraft) => void;
}

export function ScheduleFields({ value, onChange }: ScheduleFieldsProps): ReactNode {
  const zones = useId();
  const choose = (preset: string): void => onChange({ ...value, preset, cron: PRESETS[preset]?.cron ?? value.cron });
  return (
    <div className="grid gap-x-4 gap-y-3 rounded-lg border bg-subtle p-4 sm:grid-cols-[3fr_2fr_2fr]">
      <Field label="Schedule">
        <Select options={[...SCHEDULES, ["", "Another time"]]} value={value.preset} onValue={choose} />
      </Field>
      <Field label="Cron expression">
        <Input
          required
          spellCheck={false}
          autoCapitalize="none"
          className="font-mono"
          value={value.cron}
          onValue={(cron) => onChange(scheduleDraftOf({ ...value, cron }))}
        />
      </Field>
      <Field label="Time zone">
        <Input required list={zones} value={value.timeZone} onValue={(timeZone) => onChange({ ...value, timeZone })} />
      </Field>
      <datalist id={zones}>
        {["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <Meaning value={value} />
    </div>
  );
}
