import type { Span } from "./find-secrets";

export interface Credential extends Span {
  kind: string;
}

const KEY_TEXT = String.raw`(?:[A-Za-z0-9+/=\s:,]|\\[nr]|-(?!-))`;

// Each shape starts with a literal and has bounded repeats, so a scan is linear in the text.
const SHAPES: Record<string, string> = {
  "private key": `-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----${KEY_TEXT}{32,16384}(?:-----END [A-Z ]{1,48}-----)?`,
  "model key": String.raw`\bsk-(?:ant-|proj-|or-|svcacct-)[\w-]{20,256}|\bsk-[A-Za-z0-9]{32,256}`,
  "GitHub token": String.raw`\bgh[pousr]_[A-Za-z0-9]{36,255}|\bgithub_pat_\w{22,255}`,
  "GitLab token": String.raw`\bglpat-[\w-]{20,255}`,
  "AWS access key": String.raw`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
  "Google API key": String.raw`\bAIza[\w-]{35}`,
  "Slack token": String.raw`\bxox[abeprs]-[\w-]{10,255}|\bhooks\.slack\.com/services/[\w/]{20,255}`,
  "Stripe key": String.raw`\b[rs]k_live_[A-Za-z0-9]{16,255}`,
  "npm token": String.raw`\bnpm_[A-Za-z0-9]{36}`,
  "PyPI token": String.raw`\bpypi-AgE[\w-]{50,512}`,
  "Hugging Face token": String.raw`\bhf_[A-Za-z]{34}\b`,
  "JSON web token": String.raw`\beyJ[\w-]{10,2048}\.eyJ[\w-]{10,8192}\.[\w-]{16,2048}`,
  "password in a URL": String.raw`(?<=://[^\s:/@]{1,128}:)[^\s:/@$<{\[]{6,256}(?=@[\w.-])`,
};
const KINDS = Object.keys(SHAPES);
const ANY_SHAPE = new RegExp(
  Object.values(SHAPES)
    .map((shape) => `(${shape})`)
    .join("|"),
  "g",
);

/** The beginnings of the two shapes that are not one ASCII word: a private key, and a password in a URL. */
const UNFINISHED = new RegExp(
  [
    `-----BEGIN [A-Z ]{0,48}$`,
    `PRIVATE KEY(?: BLOCK)?-----(?<=-----BEGIN [A-Z ]{1,48}-----)${KEY_TEXT}{0,16384}(?:-----END [A-Z ]{0,48})?$`,
    String.raw`://[^\s:/@]{1,128}(?::[^\s:/@]{0,256})?$`,
  ].join("|"),
);

/** Whether text that ends at a space or at punctuation may have been cut inside a credential. */
export function endsInsideCredential(text: string): boolean {
  return UNFINISHED.test(text);
}

export function findCredentials(text: string): Credential[] {
  return Array.from(text.matchAll(ANY_SHAPE), (match) => ({
    start: match.index,
    end: match.index + match[0].length,
    kind: KINDS[match.slice(1).findIndex((group) => group !== undefined)] ?? "credential",
  }));
}
