import {
  ArrowRight,
  Coins,
  CornerDownRight,
  FileText,
  GraduationCap,
  Pause,
  Play,
  RotateCcw,
  WifiOff,
} from "lucide-react";
import { useParams, useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { formatCount, formatUsd } from "@/app/_lib/format";
import { act, trpcClient } from "@/app/_lib/trpc";
import { type Action, useCommands } from "@/app/_lib/use-commands";
import { useCan } from "@/app/_lib/use-me";
import { useProjects } from "@/app/_lib/use-projects";
import { Badge } from "@/app/_ui/badge";
import { Menu } from "@/app/_ui/menu";
import { Page } from "@/app/_ui/page-frame";
import { NavTabs } from "@/app/_ui/tabs";
import { ActionButtons, type Ask, CommentField, type Question, useQuestion } from "../../_parts/acts";
import { budgetQuestion } from "../../_parts/budget";
import { cancelAction } from "../../_parts/needs/small-needs";
import { StatusBadge } from "../../_parts/status";
import { useRun } from "./run-context";

const TABS = [
  { path: "", label: "Activity" },
  { path: "/plan", label: "Plan", need: "sign" },
  { path: "/issues", label: "Issues", need: "blocked" },
  { path: "/merge", label: "Merge", need: "merge" },
];

function useRunActions(ask: Ask): (Action | false)[] {
  const { runId, head } = useRun();
  const steers = useCan("steer") && head.endedAt === null;
  const raises = useCan("raise-budget") && head.endedAt === null && head.budgets.length > 0;
  const files = useCan("file-brief");
  const router = useRouter();
  const resume = (): void => act(trpcClient.runs.resume.mutate({ runId }), "Resumed");
  const pause = (): void => act(trpcClient.runs.pause.mutate({ runId }), "Paused");
  const fileAgain = async (): Promise<void> => {
    const { brief } = await trpcClient.views.plan.query({ runId });
    const filed = await trpcClient.briefs.file.mutate({ projectId: head.projectId, title: head.title, brief });
    router.push(`/runs/${filed.runId}`);
  };
  const again = {
    title: "Retry as a new run?",
    description: "The same brief is planned afresh.",
    submit: "File again",
    send: fileAgain,
  };
  const followUp: Question = {
    title: "Follow up on this run",
    description: "This files a new brief, whose agents are told what this run did and what people said in it.",
    fields: <CommentField runId={runId} label="What should come next" />,
    submit: "File the brief",
    async send({ text }) {
      const brief = { projectId: head.projectId, brief: text("text"), follows: runId };
      router.push(`/runs/${(await trpcClient.briefs.file.mutate(brief)).runId}`);
    },
  };
  const scribe = useCan("curate") &&
    head.status !== "compared" && {
      label: "Distil lessons now",
      icon: GraduationCap,
      run: () => act(trpcClient.lessons.sendScribe.mutate({ runId }), "What the scribe finds will be under Lessons"),
    };
  const report = { label: "Report", icon: FileText, run: () => router.push(`/reports?run=${runId}`) };
  if (head.status === "cancelled")
    return [files && { label: "Retry", icon: RotateCcw, run: () => ask(again) }, scribe, report];
  if (head.status === "merged")
    return [files && { label: "Follow up", icon: CornerDownRight, run: () => ask(followUp) }, scribe, report];
  const stop = head.halted
    ? { label: "Retry", icon: RotateCcw, run: resume }
    : { label: "Pause", icon: Pause, run: pause };
  return [
    steers && (head.paused ? { label: "Resume", icon: Play, run: resume } : stop),
    raises && { label: "Change a budget", icon: Coins, run: () => ask(budgetQuestion(runId, head.budgets)) },
    scribe,
    report,
    steers && cancelAction(runId, ask),
  ];
}

/** The header and tabs that all of a run's pages share. */
export function RunFrame({ cutOff, children }: { cutOff: boolean; children: ReactNode }): ReactNode {
  const { runId, head } = useRun();
  const router = useRouter();
  const { issue } = useParams();
  const [dialog, ask] = useQuestion();
  const [first = false, ...others] = useRunActions(ask);
  const project = useProjects().data?.find(({ id }) => id === head.projectId);
  const links = TABS.map(({ path, label, need }) => ({
    href: `/runs/${runId}${path}`,
    current: path === "/issues" && issue !== undefined,
    label: (
      <>
        {label}
        {head.needs.some(({ kind }) => kind === need) && (
          <span aria-hidden className="size-1.5 rounded-full bg-primary" />
        )}
      </>
    ),
  }));
  useCommands("This run", [
    first,
    ...others,
    ...TABS.map(({ path, label }, index) => ({
      label: `Open its ${label.toLowerCase()}`,
      icon: ArrowRight,
      keys: String(index + 1),
      run: () => router.push(`/runs/${runId}${path}`),
    })),
  ]);
  const actions = (
    <>
      {cutOff && (
        <Badge tone="warning" icon={WifiOff}>
          Reconnecting
        </Badge>
      )}
      <span className="caption tabular-nums max-lg:hidden">
        {formatCount(head.tokens)} tokens{head.costUsd !== null && ` · ${formatUsd(head.costUsd)}`}
      </span>
      <span className="contents max-sm:hidden">
        <ActionButtons size="sm" actions={[first]} />
      </span>
      <Menu label="Run actions" items={[first, ...others]} />
    </>
  );
  const crumbs = [
    project ? { href: `/runs?project=${project.id}`, label: project.name } : { href: "/runs", label: "Runs" },
  ];
  return (
    <Page
      title={head.title}
      crumbs={crumbs}
      badge={<StatusBadge status={head.status} />}
      actions={actions}
      width="full"
      toolbar={<NavTabs label="Run" links={links} />}
    >
      {children}
      {dialog}
    </Page>
  );
}
