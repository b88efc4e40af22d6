import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { MillwrightError } from "../errors";

/** The size of the largest body that GitHub sends. */
export const MAX_WEBHOOK_BYTES = 25 * 1024 * 1024;

/** Most events only prompt Millwright to read from the forge what is true now. */
type ForgeEvent =
  /**
   * The text is as it stood at that moment. Whether `by` has write access is still to be checked.
   * Gitea does not say which label was added, so there a labelling arrives as "issue".
   */
  | { kind: "labelled"; number: number; label: string; by: string; title: string; body: string }
  | { kind: "issue" | "pull-request"; number: number }
  | { kind: "checks"; commit: string }
  | { kind: "branch"; branch: string };

interface Webhook {
  /** The same for a redelivery or a replay. It comes from the body, as the forge's own id is not signed. */
  id: string;
  /** `owner/name`. */
  repository: string | null;
  event: ForgeEvent | null;
}

const headed = z.object({ head_sha: z.string() });
const payloadSchema = z.object({
  action: z.string().nullish(),
  repository: z.object({ full_name: z.string() }).nullish(),
  sender: z.object({ login: z.string() }).nullish(),
  issue: z
    .object({ number: z.int(), title: z.string(), body: z.string().nullish(), pull_request: z.unknown().optional() })
    .nullish(),
  pull_request: z.object({ number: z.int() }).nullish(),
  label: z.object({ name: z.string() }).nullish(),
  check_run: headed.nullish(),
  check_suite: headed.nullish(),
  context: z.string().nullish(),
  sha: z.string().nullish(),
  ref: z.string().nullish(),
  ref_type: z.string().nullish(),
});

function eventOf(payload: z.infer<typeof payloadSchema>): ForgeEvent | null {
  const { issue, pull_request: pull, label, sender, ref } = payload;
  if (pull) return { kind: "pull-request", number: pull.number };
  if (issue?.pull_request) return { kind: "pull-request", number: issue.number };
  if (issue) {
    const { number, title, body } = issue;
    if (payload.action !== "labeled" || !label || !sender) return { kind: "issue", number };
    return { kind: "labelled", number, label: label.name, by: sender.login, title, body: body ?? "" };
  }
  const commit = (payload.check_run ?? payload.check_suite)?.head_sha ?? (payload.context && payload.sha);
  if (commit) return { kind: "checks", commit };
  if (ref?.startsWith("refs/heads/")) return { kind: "branch", branch: ref.slice("refs/heads/".length) };
  return ref && payload.ref_type === "branch" ? { kind: "branch", branch: ref } : null;
}

function parsePayload(text: string): z.infer<typeof payloadSchema> {
  try {
    // A form is what GitHub's settings page offers first.
    const json = text.startsWith("payload=") ? (new URLSearchParams(text).get("payload") ?? "") : text;
    return payloadSchema.parse(JSON.parse(json));
  } catch {
    throw new MillwrightError("invalid", "The webhook's body is not a GitHub or Gitea event. Send it as JSON.");
  }
}

/** `signature` is the X-Hub-Signature-256 header, which GitHub, Gitea and Forgejo all send. */
export function readWebhook(options: { body: Uint8Array; signature: string | null; secret: string }): Webhook {
  const { body, signature, secret } = options;
  if (body.length > MAX_WEBHOOK_BYTES) throw new MillwrightError("invalid", "The webhook's body is over 25 MB.");
  const expected = Buffer.from(`sha256=${createHmac("sha256", secret).update(body).digest("hex")}`);
  const given = Buffer.from(signature ?? "");
  if (!secret || given.length !== expected.length || !timingSafeEqual(given, expected)) {
    throw new MillwrightError(
      "unauthorized",
      "The webhook's signature is wrong. Give the forge this project's secret.",
    );
  }
  const payload = parsePayload(new TextDecoder().decode(body));
  const id = createHash("sha256").update(body).digest("hex");
  return { id, repository: payload.repository?.full_name ?? null, event: eventOf(payload) };
}
