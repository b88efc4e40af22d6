import { useQuery } from "@tanstack/react-query";
import { Check, SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { trpc } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { useProjects } from "@/app/_lib/use-projects";
import { ButtonLink } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Loaded } from "@/app/_ui/states";
import { ProjectCheckSection } from "../_parts/check/project-check";
import { AddProjectForm } from "../projects/add-project-form";
import { ConnectForm } from "../settings/models/connect-form";

interface GuideStep {
  title: string;
  about: string;
  /** What was chosen, once the step is done. */
  done?: string | null;
  allowed: boolean;
  action: ReactNode;
}

function ConnectModel(): ReactNode {
  return (
    <Loaded query={useQuery(trpc.models.settings.queryOptions())}>
      {(settings) => <ConnectForm settings={settings} isFirst />}
    </Loaded>
  );
}

function Guide({ model, project }: { model: string | null; project?: { id: string; name: string } }): ReactNode {
  const steps: GuideStep[] = [
    {
      title: "Connect a model",
      about: "A hosted provider, a cloud account, or a server of your own.",
      done: model,
      allowed: useCan("manage-models"),
      action: <ConnectModel />,
    },
    {
      title: "Add a project",
      about: "Any git repository, or a new one from the Projects page. Set-up and gates come from its files.",
      done: project?.name,
      allowed: useCan("manage-projects"),
      action: <AddProjectForm />,
    },
    {
      title: "File your first brief",
      about: "Say what you want built. You sign the plan before any code is written.",
      allowed: useCan("file-brief"),
      action: (
        <ButtonLink variant="primary" icon={SquarePen} href={`/briefs/new?project=${project?.id}`}>
          Write a brief
        </ButtonLink>
      ),
    },
  ];
  const current = steps.find(({ done }) => !done);
  return (
    <div className="mx-auto w-full max-w-2xl py-2">
      <h2 className="font-semibold text-xl tracking-tight">Set up Millwright</h2>
      <p className="mt-1 text-muted">Three steps to your first reviewed branch.</p>
      <ol className="mt-5 divide-y rounded-lg border">
        {steps.map((step, index) => (
          <li
            key={step.title}
            aria-current={step === current ? "step" : undefined}
            className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-3 gap-y-4 p-4"
          >
            <span
              className={cn(
                "grid size-6 place-items-center rounded-full bg-hover font-medium caption",
                step.done && "bg-success/10 text-success",
                step === current && "bg-primary text-white",
              )}
            >
              {step.done ? <Check role="img" aria-label="Done" className="size-3.5 stroke-3" /> : index + 1}
            </span>
            <div className="pt-0.5">
              <h3 className="font-medium">{step.title}</h3>
              <p className="wrap-anywhere text-muted">{step.done ?? step.about}</p>
            </div>
            {step === current && (
              <div className="col-span-full sm:col-start-2">
                {step.allowed ? step.action : <Callout>Your role cannot do this step. Ask an admin.</Callout>}
              </div>
            )}
          </li>
        ))}
      </ol>
      {project && (
        <div className="mt-8">
          <ProjectCheckSection projectId={project.id} />
        </div>
      )}
    </div>
  );
}

/** The guide to a first run; once there has been one, `children`. */
export function FirstRun({ children }: { children: ReactNode }): ReactNode {
  const setup = useQuery(trpc.health.setup.queryOptions());
  const projects = useProjects();
  return (
    <Loaded query={setup}>
      {({ model, hasRun }) =>
        hasRun ? children : <Loaded query={projects}>{([project]) => <Guide model={model} project={project} />}</Loaded>
      }
    </Loaded>
  );
}
