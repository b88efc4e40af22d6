import { dueDate } from "./due-date.js";
import { format } from "./money.js";
import { totals } from "./totals.js";

function row(label, cents) {
  return label.padEnd(28) + format(cents).padStart(12);
}

export function print(invoice) {
  const { discount, taxes, total } = totals(invoice);
  return [
    ...invoice.lines.map((line) => row(`${line.quantity} x ${line.item}`, line.amount)),
    ...(discount > 0 ? [row("Discount", -discount)] : []),
    ...taxes.map((tax) => row(`Tax ${tax.rate}%`, tax.amount)),
    row("Total", total),
    `Due ${dueDate(invoice.issued, invoice.terms)}`,
  ].join("\n");
}
