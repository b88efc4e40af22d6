export interface Cost {
  /** Of the calls whose price is known. */
  usd: number;
  tokens: number;
  calls: number;
  unpricedCalls: number;
}

export function sumCosts(parts: Cost[]): Cost {
  const sum = (field: keyof Cost): number => parts.reduce((total, part) => total + part[field], 0);
  return { usd: sum("usd"), tokens: sum("tokens"), calls: sum("calls"), unpricedCalls: sum("unpricedCalls") };
}
