import { Graph, layout, type Point } from "@dagrejs/dagre";
import { type ReactNode, useMemo } from "react";
import { cn } from "@/app/_lib/cn";
import type { IssueSummary } from "@/server/views/live-run";
import { StatusIcon } from "./status";

const NODE = { width: 140, height: 46 };

type GraphIssue = Pick<IssueSummary, "key" | "title" | "dependsOn" | "after"> & { status?: IssueSummary["status"] };

interface Placed {
  width: number;
  height: number;
  centres: Map<string, Point>;
  edges: { from: string; to: string; path: string }[];
}

function curve(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      const middle = ((last?.x ?? 0) + x) / 2;
      return last ? `C${middle} ${last.y} ${middle} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join("");
}

function place(shape: [key: string, after: string[]][]): Placed {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 12, edgesep: 8, ranksep: 28, marginx: 16, marginy: 16 });
  for (const [key] of shape) graph.setNode(key, { ...NODE });
  for (const [key, after] of shape) for (const from of after) if (graph.hasNode(from)) graph.setEdge(from, key, {});
  layout(graph);
  const side = (key: string, sign: number): Point => ({
    x: graph.node(key).x + (sign * NODE.width) / 2,
    y: graph.node(key).y,
  });
  const edges = graph.edges().map(({ v: from, w: to }) => {
    const [start, end] = [side(from, 1), side(to, -1)];
    // An edge that skips a column keeps to the lane that was left for it there.
    const lanes = (graph.edge(from, to).points as Point[]).slice(1, -1).filter((_, index) => index % 2 === 1);
    const passes = lanes.flatMap(({ x, y }) => [
      { x: x - NODE.width / 2, y },
      { x: x + NODE.width / 2, y },
    ]);
    return { from, to, path: curve([start, ...passes, end]) };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, edges, centres: new Map(shape.map(([key]) => [key, side(key, 0)])) };
}

interface GraphProps {
  issues: GraphIssue[];
  criticalPath: string[];
  selected?: string | null;
  onSelect: (key: string) => void;
  className?: string;
}

/** Left to right, in a positioned box. A dashed edge is an overlap of claims rather than a dependency. */
export function IssueGraph({ issues, criticalPath, selected, onSelect, className }: GraphProps): ReactNode {
  // Laying out is slow, and a change of status moves nothing.
  const shape = JSON.stringify(issues.map(({ key, after }) => [key, after]));
  const { width, height, centres, edges } = useMemo(() => place(JSON.parse(shape)), [shape]);
  const dependencies = new Map(issues.map(({ key, dependsOn }) => [key, dependsOn]));
  return (
    <>
      <div
        className={cn(
          "@container overflow-auto bg-[radial-gradient(var(--color-line)_1px,transparent_1px)] bg-size-[14px_14px] bg-subtle",
          className,
        )}
      >
        <div className="relative mx-auto" style={{ width, height, zoom: `clamp(0.8, 100cqw / ${width + 2}px, 1)` }}>
          <svg aria-hidden width={width} height={height} className="absolute fill-none">
            {edges.map(({ from, to, path }) => (
              <path
                key={`${from} ${to}`}
                d={path}
                strokeDasharray={dependencies.get(to)?.includes(from) ? undefined : "3 3"}
                className={
                  criticalPath[criticalPath.indexOf(to) - 1] === from ? "stroke-2 stroke-accent" : "stroke-muted/50"
                }
              />
            ))}
          </svg>
          <ul aria-label="Dependency graph">
            {issues.map(({ key, title, status, after }) => {
              const { x = 0, y = 0 } = centres.get(key) ?? {};
              const critical = criticalPath.includes(key);
              return (
                <li
                  key={key}
                  className="absolute"
                  style={{ ...NODE, left: x - NODE.width / 2, top: y - NODE.height / 2 }}
                >
                  <button
                    type="button"
                    title={title}
                    aria-current={key === selected}
                    onClick={() => onSelect(key)}
                    className={cn(
                      "size-full rounded-lg border border-line-strong bg-raised px-2.5 text-left text-xs shadow-xs hover:bg-hover",
                      critical && "border-accent",
                      key === selected && "ring-3 ring-accent/25",
                    )}
                  >
                    <span className="flex items-center gap-1.5 font-medium">
                      {status && <StatusIcon status={status} className="size-3.5" />}
                      <span className="truncate">{key}</span>
                    </span>
                    <span className="block truncate text-muted">{title}</span>
                    <span className="sr-only">
                      {after.length > 0 && `After ${after.join(", ")}.`} {critical && "On the critical path."}
                    </span>
                  </button>
                </li>
              );
            })}
          </ul>
        </div>
      </div>
      <span className="absolute right-3 bottom-2 flex items-center gap-1.5 rounded bg-subtle px-1 caption max-sm:hidden">
        <span className="h-0.5 w-3.5 rounded bg-accent" />
        Critical path
      </span>
    </>
  );
}
