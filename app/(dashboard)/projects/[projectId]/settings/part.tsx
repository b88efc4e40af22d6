import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Inputs, trpc } from "@/app/_lib/trpc";
import { Card, Section } from "@/app/_ui/card";
import { type Fields, Form } from "@/app/_ui/form";
import { useProject } from "../use-project";

export interface PartProps {
  title: string;
  description?: string;
  read: (fields: Fields) => Omit<Inputs["projects"]["update"], "projectId">;
  children: ReactNode;
}

/** A form that saves some of the project's settings. */
export function Part({ read, children, ...heading }: PartProps): ReactNode {
  const { projectId } = useProject();
  const update = useMutation(trpc.projects.update.mutationOptions({ meta: { success: "Saved", inlineError: true } }));
  return (
    <Section {...heading}>
      <Card className="p-4">
        <Form mutation={update} submit="Save" onSubmit={(fields) => update.mutate({ projectId, ...read(fields) })}>
          {children}
        </Form>
      </Card>
    </Section>
  );
}
