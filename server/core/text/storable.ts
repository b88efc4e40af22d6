/** Postgres and the providers refuse a NUL and half of a surrogate pair, which a cut can leave. */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\uFFFD");
}
