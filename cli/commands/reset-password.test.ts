import { expect, test, vi } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { addPerson, stranger } from "@/e2e/support/people";
import { resetPassword } from "./reset-password";

useDatabase();

test("prints a reset link for an owner, and says so when there is no such account", async () => {
  const { email } = await addPerson({ role: "owner" });
  const printed = vi.spyOn(console, "log").mockImplementation(() => {});
  await resetPassword(email.toUpperCase());
  const token = printed.mock.lastCall[0].split("/join/")[1];
  expect(await stranger.signIn.link({ token })).toEqual({ purpose: "reset", email, role: "owner" });
  await expect(resetPassword("nobody@example.com")).rejects.toThrow("No account has the address nobody@example.com.");
});
