import { createHash } from "node:crypto";
import { parse, parseDocument, type Scalar } from "yaml";
import { z } from "zod";
import { MillwrightError, messageOf } from "@/server/core/errors";
import { EFFORTS, type Effort } from "@/server/core/models/effort";
import { normalModelId } from "@/server/core/models/model-id";
import { PROVIDERS } from "@/server/core/models/providers";
import { WORKING_TOOLS, type WorkingTool } from "@/server/core/run/plan/contract";
import { splitFrontMatter } from "@/server/core/text/front-matter";

export interface Agent {
  name: string;
  description: string;
  instructions: string;
  /** A hash of the text, which line endings do not change. */
  version: string;
  model?: string;
  effort?: Effort;
  /** Without it, every working tool that the role allows. */
  tools?: WorkingTool[];
  maxTurns: number;
  sandbox: { image?: string; timeoutMs?: number };
}

const MAX_CHARACTERS = 200_000;
const UNIT_MS: Record<string, number> = { s: 1_000, m: 60_000, h: 3_600_000 };

const FIXES: Record<string, string> = {
  name: "Write up to 64 lower-case letters, digits and hyphens, such as `name: docs-writer`.",
  description: "Say what the agent does, in up to 2,000 characters.",
  model: `Write PROVIDER:NAME. The providers are ${PROVIDERS.join(", ")}.`,
  effort: `Write one of ${EFFORTS.join(", ")}.`,
  tools: `List some of ${WORKING_TOOLS.join(", ")}.`,
  maxTurns: "Write a whole number from 1 to 1000.",
  sandbox: "Indent `image:` or `timeout:` under it.",
  "sandbox.image": "Name a container image, such as node:22.",
  "sandbox.timeout": "Write a time of up to 24h, such as 30s, 5m or 1h.",
};

const modelSchema = z.string().transform((id, context) => {
  try {
    return normalModelId(id);
  } catch {
    context.addIssue("not a model");
    return z.NEVER;
  }
});

const timeoutSchema = z
  .string()
  .toLowerCase()
  .regex(/^\d+(\.\d+)? ?[smh]$/)
  .transform((time) => Math.round(Number.parseFloat(time) * (UNIT_MS[time.slice(-1)] ?? 0)))
  .pipe(z.number().positive().max(86_400_000));

const frontMatterSchema = z.strictObject({
  name: z
    .string()
    .max(64)
    .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/),
  description: z.string().trim().min(1).max(2_000),
  model: modelSchema.nullish(),
  effort: z.string().toLowerCase().pipe(z.enum(EFFORTS)).nullish(),
  // Not nullish: a bare `tools:` could mean none or all.
  tools: z
    .preprocess(
      (tools) => (typeof tools === "string" ? tools.split(/[\s,]+/).filter(Boolean) : tools),
      z.array(z.string().toLowerCase().pipe(z.enum(WORKING_TOOLS))),
    )
    .optional(),
  maxTurns: z
    .union([z.number(), z.string().transform(Number)])
    .pipe(z.int().min(1).max(1_000))
    .nullish(),
  sandbox: z
    .strictObject({
      image: z
        .string()
        .regex(/^\w[\w./:@-]{0,299}$/)
        .nullish(),
      timeout: timeoutSchema.nullish(),
    })
    .nullish(),
});

function explain(issue: z.core.$ZodIssue, fields: Record<string, unknown>): string {
  const path = issue.path.filter((part) => typeof part === "string");
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(FIXES).filter((field) => field !== "sandbox");
    return `"${[...path, issue.keys[0]].join(".")}" is not a field. Remove it, or use one of ${known.join(", ")}.`;
  }
  const field = path.join(".");
  if (!field) return "the front matter must be `field: value` lines, with at least name and description.";
  return `"${field}" is ${fields[path[0] ?? ""] == null ? "missing" : "not valid"}. ${FIXES[field]}`;
}

/** Text copied from a web page is often indented with no-break spaces. */
function withPlainSpaces(yaml: string): string {
  return yaml.replaceAll("\u00A0", " ");
}

/** A stored agent's file under another name. Only the name changes, so comments and layout stay as they were written. */
export function withName(text: string, from: string, to: string): string {
  const frontMatter = splitFrontMatter(text).frontMatter ?? "";
  const name = parseDocument(withPlainSpaces(frontMatter)).get("name", true) as Scalar.Parsed;
  const start = text.indexOf(frontMatter) + name.range[0];
  return text.slice(0, start) + text.slice(start).replace(from, to);
}

export function parseAgentFile({ text, file }: { text: string; file: string }): Agent {
  const invalid = (problem: string): MillwrightError => new MillwrightError("invalid", `${file}: ${problem}`);
  if (text.length > MAX_CHARACTERS) throw invalid(`it is over ${MAX_CHARACTERS} characters. Shorten it.`);
  if (/[\0\uFFFD]/.test(text)) throw invalid("it is not UTF-8 text. Save it as UTF-8.");

  const clean = text.replace(/\r\n?/g, "\n").trim();
  const { frontMatter, body } = splitFrontMatter(clean);
  if (frontMatter === null) {
    throw invalid("it has no front matter. Start it with a line of ---, then name and description, then --- again.");
  }
  let fields: Record<string, unknown>;
  try {
    fields = parse(withPlainSpaces(frontMatter), { logLevel: "error" }) ?? {};
  } catch (error) {
    const cause = messageOf(error).split("\n")[0]?.replace(/:$/, "");
    throw invalid(
      `the front matter is not valid YAML (${cause}). Indent with spaces, and quote text that holds a colon.`,
    );
  }
  const parsed = frontMatterSchema.safeParse(fields);
  if (!parsed.success)
    throw invalid([...new Set(parsed.error.issues.map((issue) => explain(issue, fields)))].join(" "));
  const instructions = body.trim();
  if (!instructions) throw invalid("it has no instructions. Write them below the front matter.");

  const { name, description, model, effort, tools, maxTurns, sandbox } = parsed.data;
  return {
    name,
    description,
    instructions,
    version: createHash("sha256").update(clean).digest("hex").slice(0, 12),
    model: model ?? undefined,
    effort: effort ?? undefined,
    tools,
    maxTurns: maxTurns ?? 50,
    sandbox: { image: sandbox?.image ?? undefined, timeoutMs: sandbox?.timeout ?? undefined },
  };
}
