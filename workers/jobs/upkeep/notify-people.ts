import PQueue from "p-queue";
import { sendNotifications } from "@/server/notifications/send-notifications";
import { defineScheduledJob } from "@/workers/runtime/define-job";

const sending = new PQueue({ concurrency: 1 });

/** A new inbox item wakes it. The schedule is for messages that a channel did not take. */
export const notifyPeople = defineScheduledJob({ everySeconds: 15, atStart: true }, async () => {
  // One sends and one waits, so messages keep their order, and a channel that hangs leaves room for other short jobs.
  if (sending.size === 0) await sending.add(sendNotifications);
});
