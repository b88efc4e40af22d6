import { prisma } from "@/server/platform/db/prisma";

interface Agreement {
  judge: string;
  /** Findings that both it and the verifier confirmed or refuted. */
  compared: number;
  agreed: number;
  /** It refuted what the verifier confirmed. */
  missed: number;
  abstained: number;
}

export function readAgreement(): Promise<Agreement[]> {
  return prisma().$queryRaw`
    SELECT judge,
      count(*) FILTER (WHERE verdict <> 'abstained' AND verifier <> 'abstained')::int AS compared,
      count(*) FILTER (WHERE verdict <> 'abstained' AND verdict = verifier)::int AS agreed,
      count(*) FILTER (WHERE verdict = 'refuted' AND verifier = 'confirmed')::int AS missed,
      count(*) FILTER (WHERE verdict = 'abstained')::int AS abstained
    FROM "Opinion" GROUP BY judge`;
}
