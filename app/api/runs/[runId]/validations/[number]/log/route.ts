import { apiRoute, download } from "@/app/api/runs/download";

export const GET = apiRoute<"runId" | "number">(async ({ views }, { runId, number }) => {
  const log = await views.log({ runId, number: Number(number) });
  return download(log, "text/plain; charset=utf-8", `validation-${runId}-${number}.log`);
});
