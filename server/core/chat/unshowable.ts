/** Controls, and format characters but for the joiners and direction marks that some scripts need. */
const HIDDEN = /(?![\n\t\u200C-\u200F])[\p{Cc}\p{Cf}\p{Cs}]/u;

/** A person approves what they see, so a card holds nothing that a screen would hide or obey. */
export function unshowable(text: string): string | null {
  const code = HIDDEN.exec(text)?.[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return code ? `It holds the character U+${code}, which a person cannot see. Remove it.` : null;
}
