/** Control and invisible characters, except the joiners, direction marks and selector that scripts and emoji need. */
const HIDDEN = /(?![\n\t\u061C\u200C-\u200F]|\uFE0F)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;

/** A person approves what they see, so a card holds nothing that a screen would hide or obey. */
export function unshowable(text: string): string | null {
  const code = HIDDEN.exec(text)?.[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return code ? `It holds the character U+${code}, which a person cannot see. Remove it.` : null;
}
