import { endsInsideCredential, findCredentials } from "./credentials";
import { endsInsideSecret, findSecrets, joinSpans, replaceSpans } from "./find-secrets";
import { REDACTED } from "./marks";

/** Chinese and Japanese have no spaces, so their punctuation ends a word too. */
const WORD_END = /[ \n\u3000、。，．！？：；」』）】》]/g;

/** For text that is only ever shown: it loses the secrets, and whatever looks like a credential, for good. */
export function redactText(text: string, secrets: readonly string[]): string {
  return replaceSpans(text, joinSpans([...findSecrets(text, secrets), ...findCredentials(text)]), () => REDACTED);
}

/** How much of a text that goes on can be redacted without what follows: whole words, which end inside no secret. */
export function settledLength(text: string, secrets: readonly string[]): number {
  const words = text.slice(0, Array.from(text.matchAll(WORD_END), ({ index }) => index + 1).at(-1) ?? 0);
  return endsInsideCredential(words) || endsInsideSecret(words, secrets) ? 0 : words.length;
}
