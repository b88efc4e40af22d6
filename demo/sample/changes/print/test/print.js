import assert from "node:assert/strict";
import { test } from "node:test";
import { line } from "../src/line.js";
import { print } from "../src/print.js";

const lines = [line({ item: "Millstone", price: 2000, taxRate: 20 })];
const rows = () => print({ lines, discountPercent: 10, issued: "2025-03-04", terms: "net 30" }).split("\n");

test("prints lines, discount, tax and total", () => {
  const amounts = rows().map((row) => row.slice(28).trim());
  assert.deepEqual(amounts.slice(0, 4), ["$20.00", "-$2.00", "$3.60", "$21.60"]);
});

test("ends with the due date", () => {
  assert.equal(rows().at(-1), "Due 2025-04-03");
});
