const WORD_JOINER = "\u2060";

/** The signs `@`, `#` and `!`, each also as the HTML entities that render as it. */
const MENTION = /(?<![a-z\d])(@|&commat;|&#0*64;|&#x0*40;)(?=[^\s\u2060])/gi;
const REFERENCE = /((?<!&)#|!|&num;|&excl;|&#0*3[35];|&#x0*2[13];|\bGH-|\/(?:issues|pulls?)\/)(?=\d|&#)/gi;

/**
 * Puts an invisible character into every mention and every reference to an issue, so that the text notifies nobody
 * and closes nothing. References are broken, not the words before them, as a Gitea can choose its own closing words.
 */
export function neutralise(text: string): string {
  return text.replace(MENTION, `$1${WORD_JOINER}`).replace(REFERENCE, `$1${WORD_JOINER}`);
}

/** Neutralised, and cut to what a forge accepts. */
export function forgeText(text: string, maxLength: number): string {
  const safe = neutralise(text);
  return safe.length <= maxLength ? safe : `${safe.slice(0, maxLength - 1).toWellFormed()}…`;
}
