import { discount } from "./discount.js";
import { sum } from "./money.js";
import { taxByRate } from "./tax.js";

const amountOf = (parts) => sum(parts.map((part) => part.amount));

export function totals({ lines, discountPercent = 0 }) {
  const discounted = discount(lines, discountPercent);
  const taxes = taxByRate(discounted);
  const subtotal = amountOf(lines);
  return { subtotal, discount: subtotal - amountOf(discounted), taxes, total: amountOf([...discounted, ...taxes]) };
}
