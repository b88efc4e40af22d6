import { percentOf, sum } from "./money.js";

/** Tax is rounded once for each rate, not once for each line. */
export function taxByRate(lines) {
  const rates = [...new Set(lines.map((line) => line.taxRate).filter(Boolean))];
  return rates.map((rate) => {
    const taxed = lines.filter((line) => line.taxRate === rate);
    return { rate, amount: percentOf(sum(taxed.map((line) => line.amount)), rate) };
  });
}
