import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { MillwrightError } from "../errors";

/** The size of the largest body that GitHub sends. */
export const MAX_WEBHOOK_BYTES = 25 * 1024 * 1024;

type ForgeEvent =
  /**
   * The text is as it stood at that moment. Whether `by` has write access is still to be checked.
   * Gitea does not say which label was added, so there a labelling arrives as "changed".
   */
  | { kind: "labelled"; number: number; label: string; by: string; title: string; body: string }
  /** An issue, a pull request, a check or a branch has changed, and Millwright reads from the forge what is true now. */
  | { kind: "changed" };

interface Webhook {
  /** The same for a redelivery or a replay. It comes from the body, as the forge's own id is not signed. */
  id: string;
  event: ForgeEvent | null;
}

const headed = z.object({ head_sha: z.string() });
const payloadSchema = z.object({
  action: z.string().nullish(),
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
  if (payload.action === "labeled" && issue && label && sender && !pull && !issue.pull_request) {
    const { number, title, body } = issue;
    return { kind: "labelled", number, label: label.name, by: sender.login, title, body: body ?? "" };
  }
  const isCheck = payload.check_run || payload.check_suite || (payload.context && payload.sha);
  const isBranch = ref && (ref.startsWith("refs/heads/") || payload.ref_type === "branch");
  return issue || pull || isCheck || isBranch ? { kind: "changed" } : null;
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
  return { id, event: eventOf(payload) };
}
