import { MillwrightError } from "@/server/core/errors";
import type { Actor } from "@/server/core/team/actor";
import { plain } from "../runs/terminal";

/** The id of the one person who has this id or name. */
export function pickPerson(people: readonly Actor[], wanted: string): string {
  const named = people.filter(({ id, name }) => id === wanted || name.toLowerCase() === wanted.trim().toLowerCase());
  const [first, second] = named;
  if (first && !second) return first.id;
  const choices = (first ? named : people).map(({ id, name }) => `${name} (${id})`).join(", ");
  const fix = choices ? `Give one of these names or ids: ${choices}.` : "Invite people in the dashboard first.";
  throw new MillwrightError(
    "invalid",
    plain(`${first ? "Several people are" : "Nobody is"} called "${wanted}". ${fix}`),
  );
}
