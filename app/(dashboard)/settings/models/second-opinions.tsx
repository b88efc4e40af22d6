import { useQuery } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { formatPercent, plural } from "@/app/_lib/format";
import { act, type Outputs, trpc } from "@/app/_lib/trpc";
import { Badge } from "@/app/_ui/badge";
import { Button, IconButton } from "@/app/_ui/button";
import { DialogButton } from "@/app/_ui/dialog";
import { EditDialog } from "@/app/_ui/edit-form";
import { Field } from "@/app/_ui/inputs";
import { Row, RowsSection } from "@/app/_ui/rows";
import { requireListed } from "./listings";
import { ModelInput, type ModelsPageData, saveModels } from "./parts";

function record(agreement?: Outputs["analytics"]["agreement"][number]): string {
  if (!agreement) return "It has judged no findings yet.";
  const { compared, agreed, missed, abstained } = agreement;
  if (compared === 0) return `Nothing to compare yet · abstained on ${abstained}`;
  return `Agreed with the verifier on ${formatPercent(agreed / compared)} of ${plural(compared, "finding")} · refuted ${missed} that it confirmed · abstained on ${abstained}`;
}

function AddJudge({ judges }: { judges: ModelsPageData["judges"] }): ReactNode {
  return (
    <EditDialog
      title="Add a second opinion"
      description="It starts in shadow: its verdicts are recorded and decide nothing."
      saved={{ judges }}
      submit="Add"
      send={async ({ text }, edit) => {
        requireListed([text("model")]);
        await saveModels({ judges: [...edit.shown.judges, { model: text("model") }], ...edit });
      }}
    >
      <Field label="Model">
        <ModelInput name="model" required />
      </Field>
    </EditDialog>
  );
}

export function SecondOpinions({ settings: { judges } }: { settings: ModelsPageData }): ReactNode {
  const add = (
    <DialogButton icon={Plus} dialog={<AddJudge judges={judges} />}>
      Add model
    </DialogButton>
  );
  const save = (next: typeof judges): void => act(saveModels({ shown: { judges }, judges: next }), "Saved");
  const agreement = useQuery(trpc.analytics.agreement.queryOptions()).data;
  return (
    <RowsSection
      title="Second opinions"
      description="Other models that judge findings beside the verifier. Promote one to make its vote count."
      actions={add}
      empty="The verifier judges alone."
    >
      {judges.map(({ model, promoted }, index) => (
        <Row key={model} title={model} detail={agreement && record(agreement.find(({ judge }) => judge === model))}>
          <Badge tone={promoted ? "accent" : "neutral"}>{promoted ? "Votes" : "Shadow"}</Badge>
          <Button size="sm" onClick={() => save(judges.with(index, { model, promoted: !promoted }))}>
            {promoted ? "Back to shadow" : "Promote"}
          </Button>
          <IconButton
            size="sm"
            icon={Trash2}
            label={`Remove ${model}`}
            onClick={() => save(judges.toSpliced(index, 1))}
          />
        </Row>
      ))}
    </RowsSection>
  );
}
