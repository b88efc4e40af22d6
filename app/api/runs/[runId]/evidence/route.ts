import { apiRoute, download } from "@/app/api/runs/download";

export const GET = apiRoute<"runId">(async ({ views }, { runId }) => {
  const { markdown } = await views.evidence({ runId });
  return download(markdown, "text/markdown; charset=utf-8", `evidence-${runId}.md`);
});
