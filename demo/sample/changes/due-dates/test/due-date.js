import assert from "node:assert/strict";
import { test } from "node:test";
import { dueDate } from "../src/due-date.js";

test("adds the days of the terms", () => {
  assert.equal(dueDate("2025-03-04", "net 30"), "2025-04-03");
});

test("moves a weekend to the Monday", () => {
  assert.equal(dueDate("2025-03-01", "net 14"), "2025-03-17");
});
