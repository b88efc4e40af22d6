import { useQuery } from "@tanstack/react-query";
import { type ReactNode, use, useState } from "react";
import { type Outputs, READ_ONCE, trpc, trpcClient } from "@/app/_lib/trpc";
import { CloseContext, Dialog } from "@/app/_ui/dialog";
import { ActForm, type Fields } from "@/app/_ui/form";
import { Field, Input } from "@/app/_ui/inputs";
import { Markdown } from "@/app/_ui/markdown";
import { Loaded } from "@/app/_ui/states";
import { ScheduleFields, scheduleDraftOf, timingOf } from "../_parts/schedule-fields";
import { BriefEditor } from "../briefs/new/brief-editor";

function RecurrenceForm({ saved }: { saved: Outputs["recurring"]["get"] }): ReactNode {
  const [brief, setBrief] = useState(saved.brief);
  const [schedule, setSchedule] = useState(scheduleDraftOf(saved));
  const shown = { title: saved.title, brief: saved.brief, ...timingOf(scheduleDraftOf(saved)) };
  const save = ({ text, overwrite }: Fields): Promise<unknown> =>
    trpcClient.recurring.edit.mutate({
      id: saved.id,
      title: text("title"),
      brief,
      ...timingOf(schedule),
      shown,
      overwrite,
    });
  return (
    <ActForm submit="Save" success="Saved" onDone={use(CloseContext)} send={save}>
      <Field label="Title">
        <Input name="title" maxLength={200} defaultValue={saved.title} placeholder="If empty, the brief's first line" />
      </Field>
      <BriefEditor projectId={saved.projectId} text={brief} onChange={setBrief} />
      <ScheduleFields value={schedule} onChange={setSchedule} />
    </ActForm>
  );
}

export function EditRecurrence({ id, mayChange }: { id: string; mayChange: boolean }): ReactNode {
  // A cached copy could be out of date, and a refetched one would no longer be what the person is editing.
  const query = useQuery(trpc.recurring.get.queryOptions({ id }, READ_ONCE));
  return (
    <Dialog
      wide
      title="Recurring brief"
      description={mayChange && "Once you save it, its runs are filed in your name."}
    >
      <Loaded query={query}>
        {(saved) => (mayChange ? <RecurrenceForm saved={saved} /> : <Markdown>{saved.brief}</Markdown>)}
      </Loaded>
    </Dialog>
  );
}
