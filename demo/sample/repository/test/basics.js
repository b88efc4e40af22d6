import assert from "node:assert/strict";
import { test } from "node:test";
import { line } from "../src/line.js";
import { format, sum } from "../src/money.js";

test("sums amounts", () => {
  assert.equal(sum([150, 250]), 400);
});

test("formats cents as dollars", () => {
  assert.equal(format(123456), "$1,234.56");
});

test("a line has an item, a quantity and an amount", () => {
  assert.deepEqual(line({ item: "Flour", price: 250, quantity: 2 }), { item: "Flour", quantity: 2, amount: 500 });
});
