/** Names that stand for cron expressions. */
export const PRESETS: Record<string, { label: string; cron: string }> = {
  hourly: { label: "Every hour", cron: "0 * * * *" },
  daily: { label: "Every day at 09:00", cron: "0 9 * * *" },
  weekdays: { label: "Monday to Friday at 09:00", cron: "0 9 * * 1-5" },
  weekly: { label: "Every Monday at 09:00", cron: "0 9 * * 1" },
  monthly: { label: "The 1st of each month at 09:00", cron: "0 9 1 * *" },
};
