const DAYS_TO_MONDAY = { 6: 2, 0: 1 };

export function dueDate(issued, terms) {
  const days = /^net (\d+)$/.exec(terms)?.[1];
  if (days === undefined) {
    throw new SyntaxError(`Unknown terms: ${terms}`);
  }
  const date = new Date(issued);
  date.setUTCDate(date.getUTCDate() + Number(days));
  date.setUTCDate(date.getUTCDate() + (DAYS_TO_MONDAY[date.getUTCDay()] ?? 0));
  return date.toISOString().slice(0, 10);
}
