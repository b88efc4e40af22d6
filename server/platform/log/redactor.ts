import { createHmac } from "node:crypto";
import { findCredentials } from "@/server/core/secrets/credentials";
import { findSecrets, joinSpans, replaceSpans, type Span } from "@/server/core/secrets/find-secrets";
import { mapText } from "@/server/core/secrets/map-text";
import { LOG_MARK, markOf, REDACTED } from "@/server/core/secrets/marks";
import { storable } from "@/server/core/text/storable";
import { MIN_SECRET_LENGTH, worthHiding } from "../secrets/held-secrets";
import { deriveKey } from "../secrets/key";
import type { KnownSecrets } from "../secrets/known-secrets";
import { seal } from "../secrets/seal";

/** A suite may print thousands of dummy tokens, and each is still found by its shape. */
const MAX_REMEMBERED_CREDENTIALS = 50;

export interface RedactionRow {
  stream: string;
  id: string;
  sealed: string;
}

export interface HideOptions {
  /** Names further texts that count as the factory's own. */
  isName?: (text: string) => boolean;
  /** False leaves the ends of a secret that was cut short. */
  pieces?: boolean;
}

/** A prefix and a keyed hash, 12 characters in all. */
export function markIdOf(prefix: "" | "s" | "m", text: string): string {
  const hash = createHmac("sha256", deriveKey(prefix ? `redaction ${prefix}` : "redaction")).update(text);
  return (prefix + hash.digest("hex")).slice(0, 12);
}

/** Gives the same list unless it grows, since each list of secrets is compiled once for searching. */
function including(list: string[], more: readonly string[]): string[] {
  return more.every((each) => list.includes(each)) ? list : [...new Set([...list, ...more])];
}

/**
 * Swaps one stream's secrets for marks, and back. What has once been behind a mark stays hidden in that stream, so
 * that a state which holds it shows nothing when the secret is changed or removed.
 */
export class Redactor {
  /** Known secrets, now or earlier. */
  secrets: string[] = [];
  /** The ids of marks whose originals this process's key does not open. */
  readonly unreadable = new Set<string>();
  private credentials: string[] = [];
  private readonly texts = new Map<string, string>();
  private readonly ids = new Map<string, string>();

  constructor(
    readonly stream: string,
    readonly projectId: string | undefined,
    public known: KnownSecrets,
  ) {
    this.secrets = known.of(projectId);
  }

  get hasMarks(): boolean {
    return this.texts.size > 0;
  }

  knows(id: string): boolean {
    return this.texts.has(id);
  }

  update(known: KnownSecrets): void {
    if (known === this.known) return;
    this.known = known;
    this.secrets = including(this.secrets, known.of(this.projectId));
  }

  learn(id: string, text: string): void {
    this.texts.set(id, text);
    if (!this.ids.has(text)) this.ids.set(text, id);
    if (!worthHiding(text)) return;
    if (id.startsWith("s")) this.secrets = including(this.secrets, [text]);
    else if (this.credentials.length < MAX_REMEMBERED_CREDENTIALS)
      this.credentials = including(this.credentials, [text]);
  }

  /** The value as it is stored and shown, and the rows that undo its marks. A purged secret has none. */
  hide<T>(value: T, { isName, pieces = true }: HideOptions = {}): { value: T; rows: RedactionRow[] } {
    const marked = new Map<string, string>();
    // Settings are read from where they are stored, and an address there may be how a secret one starts.
    const options = { pieces: pieces && this.stream.startsWith("run:"), wholeOnly: this.known.unprinted };
    const hidden = mapText(value, (given, isOwn) => {
      const text = storable(given);
      // Most of an event is short names, and no secret is that short.
      if (text.length < MIN_SECRET_LENGTH) return text;
      const secrets = findSecrets(text, this.secrets, options);
      const others = [...findCredentials(text), ...findSecrets(text, this.credentials, options)];
      if (others.length === 0 && (secrets.length === 0 || isOwn() || isName?.(text))) return text;
      const purged = findSecrets(text, this.known.purged, { pieces: false });
      return replaceSpans(text, joinSpans([...secrets, ...others]), (found, { start, end }) => {
        const isInside = (span: Span): boolean => span.start < end && span.end > start;
        if (purged.some(isInside)) return REDACTED;
        const isSecret = secrets.some(isInside);
        const earlier = this.ids.get(found);
        const id = earlier && (!isSecret || earlier.startsWith("s")) ? earlier : markIdOf(isSecret ? "s" : "", found);
        marked.set(id, found);
        return markOf(id);
      });
    });
    for (const [id, text] of marked) this.learn(id, text);
    return {
      value: hidden,
      rows: Array.from(marked, ([id, text]) => ({ stream: this.stream, id, sealed: seal(text) })),
    };
  }

  /** Undoes the marks that it knows. */
  restore<T>(value: T): T {
    if (!this.hasMarks) return value;
    return mapText(value, (text) => text.replace(LOG_MARK, (mark, id: string) => this.texts.get(id) ?? mark));
  }
}
