import { expect, test } from "vitest";
import { readFile } from "./read-file";

test("a chosen file is read whole and undamaged, or refused with the cause", async () => {
  const read = (content: string | Uint8Array<ArrayBuffer>) => readFile(new File([content], "a.md"));
  expect(await read("\uFEFFCafé")).toBe("Café");
  await expect(read(Uint8Array.of(0x43, 0xe9))).rejects.toThrow("a.md is not UTF-8 text");
  await expect(read("x".repeat(2 ** 20 + 1))).rejects.toThrow("a.md is over 1 MB");
});
