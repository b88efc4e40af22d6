import { MillwrightError } from "@/server/core/errors";
import { pool } from "../db/pool";
import { keyPath } from "./key";
import { tryUnseal } from "./seal";

/** Another key than the instance's is `harmless` while no secret is stored, as when model keys come from variables. */
export async function keyStanding(): Promise<"right" | "harmless" | "wrong"> {
  const { rows } = await pool().query<{ sealed: string; needed: boolean }>(
    `SELECT sealed, EXISTS (SELECT FROM secrets) AS needed FROM "Fleet"`,
  );
  const [fleet] = rows;
  if (!fleet || tryUnseal(fleet.sealed) !== null) return "right";
  return fleet.needed ? "wrong" : "harmless";
}

export function wrongKeyError(): MillwrightError {
  return new MillwrightError(
    "conflict",
    `The secret key in ${process.env.MILLWRIGHT_SECRET_KEY?.trim() ? "MILLWRIGHT_SECRET_KEY" : keyPath()} is not ` +
      "this instance's. Set MILLWRIGHT_SECRET_KEY to the contents of the instance's `secret-key` file. " +
      "If that is lost, stop every worker and run `millwright start` with the new key.",
  );
}
