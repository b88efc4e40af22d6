function commonLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The share of all characters that repeat the start of the text before, which is what a server can keep cached. */
export function repeatedShare(texts: string[]): number {
  const repeated = texts.reduce((sum, text, index) => sum + commonLength(texts[index - 1] ?? "", text), 0);
  return repeated / Math.max(texts.join("").length, 1);
}
