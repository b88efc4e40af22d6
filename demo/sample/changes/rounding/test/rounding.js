import assert from "node:assert/strict";
import { test } from "node:test";
import * as money from "../src/money.js";

test("rounds half a cent up", () => {
  assert.equal(money.percentOf(1050, 5), 53);
});

test("allocates without losing a cent", () => {
  assert.deepEqual(money.allocate(100, [1, 1, 1]), [33, 34, 33]);
});
