import assert from "node:assert/strict";
import { test } from "node:test";
import { discount } from "../src/discount.js";

test("spreads a discount over the lines", () => {
  assert.deepEqual(discount([{ amount: 1000 }, { amount: 333 }], 10), [{ amount: 900 }, { amount: 300 }]);
});

test("refuses a discount over 100 percent", () => {
  assert.throws(() => discount([], 101), RangeError);
});
