import assert from "node:assert/strict";
import { test } from "node:test";
import { line } from "../src/line.js";
import { taxByRate } from "../src/tax.js";

test("rounds tax once for each rate", () => {
  const roll = line({ item: "Roll", price: 10, taxRate: 5 });
  assert.deepEqual(taxByRate([roll, roll]), [{ rate: 5, amount: 1 }]);
});

test("leaves a line without a rate untaxed", () => {
  assert.deepEqual(taxByRate([line({ item: "Flour", price: 250 })]), []);
});
