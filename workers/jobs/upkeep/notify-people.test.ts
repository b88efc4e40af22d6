import { expect, test, vi } from "vitest";
import { sendNotifications } from "@/server/notifications/send-notifications";
import { notifyPeople } from "./notify-people";

vi.mock("@/server/notifications/send-notifications");

test("a channel that hangs holds two short jobs at most, and what comes meanwhile is sent afterwards", async () => {
  let answer = () => {};
  const answered = new Promise<void>((resolve) => {
    answer = resolve;
  });
  vi.mocked(sendNotifications).mockReturnValueOnce(answered);
  const [sending, waiting, ...others] = Array.from({ length: 20 }, () => notifyPeople.run());
  await Promise.all(others);
  expect(sendNotifications).toHaveBeenCalledTimes(1);
  answer();
  await Promise.all([sending, waiting]);
  expect(sendNotifications).toHaveBeenCalledTimes(2);
});
