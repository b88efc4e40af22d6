import { PrismaPg } from "@prisma/adapter-pg";
import { untilClosed } from "./close-database";
import { PrismaClient } from "./generated/client";
import { pool } from "./pool";

export function prisma(): PrismaClient {
  return untilClosed(
    "prisma",
    () =>
      new PrismaClient({
        adapter: new PrismaPg(pool()),
        // The defaults, 2 s and 5 s, fail sound transactions on a machine that is busy with gates.
        transactionOptions: { maxWait: 30_000, timeout: 60_000 },
      }),
    (client) => client.$disconnect(),
  );
}
