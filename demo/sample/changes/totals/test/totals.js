import assert from "node:assert/strict";
import { test } from "node:test";
import { totals } from "../src/totals.js";

const invoice = { lines: [{ amount: 2000, taxRate: 20 }], discountPercent: 10 };

test("taxes what is left after the discount", () => {
  assert.deepEqual(totals(invoice).taxes, [{ rate: 20, amount: 360 }]);
});

test("the parts add up to the total", () => {
  const { subtotal, discount, total } = totals(invoice);
  assert.deepEqual([subtotal, discount, total], [2000, 200, 2160]);
});
