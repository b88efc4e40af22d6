const CHARACTERS_PER_TOKEN = 4;

/** As many as fit, in order. One that is too long does not keep out the shorter ones after it. */
export function withinTokens<Item extends { text: string }>(items: readonly Item[], tokens: number): Item[] {
  let room = tokens * CHARACTERS_PER_TOKEN;
  return items.filter(({ text }) => {
    const fits = text.length <= room;
    if (fits) room -= text.length;
    return fits;
  });
}
