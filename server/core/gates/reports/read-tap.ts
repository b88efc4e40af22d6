import { looksLike } from "@/server/core/ecosystems";
import { joinName, MISSING, mergeReports, type Report, type ReportedTest, relativeTo, wholeName } from "./report";

// By hand, because strict parsers refuse what node:test prints: it repeats ids, and leaves `{` in names unescaped.

interface Point {
  title: string;
  status: ReportedTest["status"];
  /** The point's own lines, and the comments before it. */
  lines: string[];
  comments: string[];
  /** The last comment before it at the top level: tape's name for the test. */
  heading: string | null;
  children: Point[];
}

interface Level {
  indent: number;
  points: Point[];
  plan: number | null;
}

const MAX_DEPTH = 50;
const POINT = /^(not )?ok(?: +(\d+))?(?: +-(?= |$))?(?: (.*))?$/;
const DIRECTIVE = /(?:^|\s)# *(skip|todo|time=)/i;

/** Several streams may follow one another, as when a script runs two runners. */
export function readTap(text: string, root: string): Report {
  const streams = text.split(/^TAP version \d+\s*$/m);
  const reports = streams
    .map((stream, index) => readStream(stream, root, index > 0))
    .filter((report) => report !== MISSING);
  return reports.length > 0 ? mergeReports(reports) : MISSING;
}

function readStream(text: string, root: string, announced: boolean): Report {
  const top: Level = { indent: 0, points: [], plan: null };
  const open = [top];
  const innermost = (): Level => open.at(-1) ?? top;
  const lines = text.split(/\r?\n/);
  let problem: string | null = null;
  let comments: string[] = [];
  let heading: string | null = null;
  let dashed = false;
  const close = (level: Level): Point[] => {
    if (level.plan !== null && level.plan !== level.points.length) {
      problem ??= `plans ${level.plan} tests but holds ${level.points.length}`;
    }
    return level.points;
  };

  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as string;
    const body = line.trim();
    const indent = line.length - line.trimStart().length;
    if (/^Bail out!/i.test(body)) problem ??= `ends early: ${body.slice(0, 200)}`;
    if (indent === 0 && body.startsWith("#")) {
      heading = body.slice(1).trim();
      comments.push(line);
    }
    const point = POINT.exec(body);
    const plan = /^1\.\.(\d+)(\s+#.*)?$/.exec(body);
    if (!point && !plan) continue;

    let children: Point[] = [];
    while (indent < innermost().indent) children = close(open.pop() as Level);
    if (indent > innermost().indent) {
      // A stream's first line can lie several levels down, four spaces each.
      for (let at = innermost().indent + 4; at < indent && open.length <= MAX_DEPTH; at += 4) {
        open.push({ indent: at, points: [], plan: null });
      }
      open.push({ indent, points: [], plan: null });
    }
    if (open.length > MAX_DEPTH) return { tests: [], problem: `nests more than ${MAX_DEPTH} levels deep` };
    const level = innermost();
    if (!point) {
      level.plan = (level.plan ?? 0) + Number(plan?.[1]);
      continue;
    }

    const start = index;
    if (lines[index + 1]?.trim() === "---") {
      const end = lines[index + 1]?.replace("---", "...").trimEnd();
      do index++;
      while (index < lines.length && lines[index]?.trimEnd() !== end);
    }
    const description = point[3] ?? "";
    const directive = DIRECTIVE.exec(description);
    const excused = /skip|todo/i.test(directive?.[1] ?? "");
    dashed ||= /^(not )?ok \d+ - /.test(body) && level.points.length === 0;
    level.points.push({
      title: description
        .slice(0, directive?.index)
        .replace(/ # EXPECTED FAILURE$/, "")
        .replace(/\\([#\\])/g, "$1"),
      status: excused ? "skipped" : point[1] ? "failed" : "passed",
      lines: lines.slice(start, index + 1),
      comments,
      heading,
      children,
    });
    comments = [];
  }

  if (top.plan === null && top.points.length === 0 && open.length === 1 && !announced && !problem) return MISSING;
  if (top.plan === null || open.length > 1) problem ??= "has no plan line such as 1..5, so it may be cut short";
  close(top);
  // tape's points are assertions, whose names repeat and change. Its tests are the comments above them.
  const isTape = announced && !dashed && top.points.length > 0 && top.points[0]?.heading !== null;
  return { tests: isTape ? groupByHeading(top.points) : top.points.flatMap((p) => flatten(p, [], root)), problem };
}

function groupByHeading(points: Point[]): ReportedTest[] {
  const tests: ReportedTest[] = [];
  for (const point of points) {
    if (point.comments.length > 0 || tests.length === 0)
      tests.push({ name: joinName([point.heading ?? ""]), status: "skipped" });
    const test = tests.at(-1) as ReportedTest;
    if (point.status === "failed") {
      test.status = "failed";
      test.detail = `${test.detail ?? ""}${point.lines.join("\n")}\n`;
    } else if (point.status === "passed" && test.status === "skipped") test.status = "passed";
  }
  return tests;
}

function flatten(point: Point, suites: string[], root: string): ReportedTest[] {
  const { status } = point;
  const [first = "", ...rest] = point.title.trim().split(" > ");
  const file = suites.length === 0 && looksLike("sourcePath", first) ? relativeTo(root, first) : null;
  const path = [...suites, ...(file ? rest : [point.title.trim()])];
  // node-tap times its tests. Their other points are assertions, whose names repeat and change.
  const isTimed = ({ lines }: Point): boolean => / # time=/.test(lines[0] ?? "");
  const assertions = isTimed(point)
    ? point.children.filter((child) => !isTimed(child) && child.status !== "skipped")
    : [];
  const asserted = new Set(assertions);
  const broken = assertions.filter((each) => each.status === "failed").flatMap(({ lines }) => lines);
  const children = point.children.flatMap((child) => (asserted.has(child) ? [] : flatten(child, path, root)));
  const isGroup = point.lines.some((line) => line.trim() === "type: 'suite'") || (file !== null && children.length > 0);
  const hookFailed = point.lines.some((line) => line.trim() === "failureType: 'hookFailed'");
  const explained =
    status !== "failed" || (!hookFailed && broken.length === 0 && children.some((child) => child.status === "failed"));
  if (isGroup && explained) return children;
  const name = file && path.length === 0 ? wholeName("file", file) : joinName(path);
  const failsAsExpected = status === "passed" && / # EXPECTED FAILURE\b/.test(point.lines[0] ?? "");
  if (status !== "failed") return [...children, { name, status, ...(failsAsExpected && { failsAsExpected }) }];
  const detail = [...point.comments.slice(-40), ...broken, ...point.lines].join("\n");
  // node:test says where a test is only when it fails.
  const location = /^\s*location: '(?:file:\/\/)?(.+):\d+:\d+'$/m.exec(detail)?.[1];
  return [...children, { name, status, ...(location && { file: relativeTo(root, location) }), detail }];
}
