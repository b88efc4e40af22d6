import { allocate, percentOf, sum } from "./money.js";

export function discount(lines, percent) {
  if (!(percent >= 0 && percent <= 100)) throw new RangeError("A discount is between 0 and 100 percent.");
  const amounts = lines.map((line) => line.amount);
  const shares = allocate(percentOf(sum(amounts), percent), amounts);
  return lines.map((line, index) => ({ ...line, amount: line.amount - shares[index] }));
}
