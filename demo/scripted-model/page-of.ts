/** A page of a list, and the opaque token of the next. */
export function pageOf<Item>(items: Item[], size: number, token: string | null): { page: Item[]; next?: string } {
  const start = Number(Buffer.from(token ?? "", "base64").toString());
  const end = start + size;
  return {
    page: items.slice(start, end),
    next: end < items.length ? Buffer.from(`${end}`).toString("base64") : undefined,
  };
}
