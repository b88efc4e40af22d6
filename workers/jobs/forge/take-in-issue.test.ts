import { expect, test, vi } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { logger } from "@/server/platform/logger";
import { takeInIssue } from "./take-in-issue";

useDatabase();

test("an issue whose brief cannot be filed is told so, without the cause", async () => {
  const logged = vi.spyOn(logger, "warn").mockImplementation(() => {});
  const forge = {
    issues: { readLabelling: async () => ({ id: "1", by: "ada", at: 0, verdict: "trusted" }), changeLabels: vi.fn() },
    comments: { setStatus: vi.fn() },
  };
  await takeInIssue(forge, "gone", {
    number: 7,
    url: "https://forge.test/7",
    title: "Add a",
    body: "Please.",
    updatedAt: 0,
  });
  const [[{ body }]] = forge.comments.setStatus.mock.calls;
  expect(body).toContain("cannot take a brief");
  expect(body).not.toContain("no such project");
  expect(logged.mock.calls[0][0].cause).toContain("no such project");
  expect(forge.issues.changeLabels).toHaveBeenCalledWith({ number: 7, add: [], remove: ["factory"] });
});
