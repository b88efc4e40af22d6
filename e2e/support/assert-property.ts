import fc from "fast-check";

/** Fixed, so that a commit passes or fails for good. PROPERTY_SEEDS picks others, as in `PROPERTY_SEEDS=4,5,6`. */
export const SEEDS = (process.env.PROPERTY_SEEDS || "1,2,3").split(",").map((seed) => {
  if (!/^-?\d+$/.test(seed)) throw new Error(`PROPERTY_SEEDS takes whole numbers with commas between, not "${seed}".`);
  return Number(seed);
});

/** Checks a property on each seed. `numRuns` counts the cases of one seed. */
export function assertProperty<Values>(property: fc.IProperty<Values>, options?: fc.Parameters<Values>): void {
  for (const seed of SEEDS) fc.assert(property, { ...options, seed });
}
