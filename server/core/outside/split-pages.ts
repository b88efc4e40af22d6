/** Pages that join to the text again. Each ends at a paragraph or a line where one is in its second half. */
export function splitPages(text: string, size: number): string[] {
  const pages: string[] = [];
  let start = 0;
  while (text.length - start > size) {
    const most = text.slice(start, start + size);
    const breaks = ["\n\n", "\n"].map((mark) => most.lastIndexOf(mark) + mark.length);
    const splitsCharacter = /[\ud800-\udbff]/.test(most.at(-1) ?? "");
    const length = breaks.find((at) => at > size / 2) ?? size - Number(splitsCharacter);
    pages.push(most.slice(0, length));
    start += length;
  }
  return [...pages, text.slice(start)];
}
