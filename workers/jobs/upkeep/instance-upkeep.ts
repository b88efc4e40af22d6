import PQueue from "p-queue";
import { sendScribeWhereDue } from "@/server/lessons/send-scribe";
import { sendNotifications } from "@/server/notifications/send-notifications";
import { fileDueBriefs } from "@/server/recurring/file-due-briefs";
import { clearPastMonthAlerts } from "@/server/runs/clear-budget-alerts";
import { defineJob, NO_PAYLOAD } from "@/workers/runtime/define-job";

const sending = new PQueue({ concurrency: 1 });

/** A new inbox item wakes it. The schedule is for messages that a channel did not take. */
export const notifyPeople = defineJob({
  payload: NO_PAYLOAD,
  schedule: { everySeconds: 15, atStart: true },
  async run(): Promise<void> {
    // One sends and one waits, so messages keep their order, and a channel that hangs leaves room for other short jobs.
    if (sending.size === 0) await sending.add(sendNotifications);
  },
});

export const fileRecurringBriefs = defineJob({
  payload: NO_PAYLOAD,
  schedule: { everySeconds: 5 },
  standingOnly: true,
  run: fileDueBriefs,
});

export const sendScribe = defineJob({
  payload: NO_PAYLOAD,
  schedule: { everySeconds: 30 },
  standingOnly: true,
  run: (): Promise<void> => sendScribeWhereDue(),
});

export const clearMonthAlerts = defineJob({
  payload: NO_PAYLOAD,
  schedule: { everySeconds: 60, atStart: true },
  run: (): Promise<void> => clearPastMonthAlerts(),
});
