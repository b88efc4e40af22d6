import type { ReactNode } from "react";
import { Row, Rows } from "@/app/_ui/rows";
import { describeGate } from "@/server/core/check/check-notes";
import type { CheckedGate, CheckReport } from "@/server/core/check/check-report";
import { formatDuration } from "@/server/core/text/format";
import { StatusIcon } from "../status";

type StepStatus = CheckedGate["status"];

interface Step {
  title: string;
  status: StepStatus;
  detail: string;
  seconds?: number;
}

function stepsOf({ settings, toolchains, setup, gates }: CheckReport): Step[] {
  if (!settings || gates.length === 0) return [];
  const services = settings.services.map((service) => (typeof service === "string" ? service : service.name));
  const commands = [settings.setup, settings.prepare, services.length > 0 && `services: ${services.join(", ")}`];
  const versioned = toolchains.filter((each) => each.includes(" "));
  return [
    {
      title: "Toolchains",
      status: setup === "waiting" ? "running" : setup === "skipped" ? "failed" : "passed",
      detail: [...new Set([...versioned, ...(settings.packages ?? [])])].join(", "),
    },
    { title: "Set-up", status: setup, detail: commands.filter(Boolean).join(" · ") || "There is nothing to install." },
    ...gates.map((gate) => ({
      title: `Gate ${gate.name}`,
      status: gate.status,
      detail: [settings.gates.find(({ name }) => name === gate.name)?.run, describeGate(gate)]
        .filter(Boolean)
        .join(" · "),
      seconds: gate.seconds,
    })),
  ];
}

export function CheckSteps({ report, isRunning }: { report: CheckReport; isRunning: boolean }): ReactNode {
  const steps = stepsOf(report);
  const shown = (status: StepStatus): Exclude<StepStatus, "red"> | "not-run" => {
    if (status === "red") return "failed";
    return !isRunning && (status === "running" || status === "waiting") ? "not-run" : status;
  };
  return (
    steps.length > 0 && (
      <Rows>
        {steps.map(({ title, status, detail, seconds = 0 }) => (
          <Row key={title} lead={<StatusIcon status={shown(status)} />} title={title} detail={detail}>
            {seconds > 0 && <span className="caption tabular-nums">{formatDuration(seconds * 1_000)}</span>}
          </Row>
        ))}
      </Rows>
    )
  );
}
