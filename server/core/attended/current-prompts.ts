const SECTION = /^(<([a-z-]+)(?: name=".*")?>)\n[\s\S]*?\n<\/\2>$/gm;

/**
 * The prompts of a conversation, for a reader who may have seen none of them. A section that a later prompt gives again,
 * such as a contract or a diff, is shown only there. Feedback stays, since the later does not replace the earlier.
 */
export function currentPrompts(prompts: readonly string[]): string[] {
  const lastGiven = new Map<string, number>();
  for (const [index, text] of prompts.entries())
    for (const [, opening = ""] of text.matchAll(SECTION)) lastGiven.set(opening, index);
  return prompts.map((text, index) =>
    text.replace(SECTION, (whole, opening: string, tag: string) => {
      const last = lastGiven.get(opening) ?? index;
      return last === index || tag === "feedback" || tag === "finding"
        ? whole
        : `[${opening} is now in prompt ${last + 1}.]`;
    }),
  );
}
