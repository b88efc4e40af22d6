import { z } from "zod";

export const taxonomySchema = z.object({
  fallback: z.string(),
  categories: z.record(z.string(), z.object({ meaning: z.string(), signs: z.array(z.string()).default([]) })),
});
export type Taxonomy = z.infer<typeof taxonomySchema>;

/** The category of the first of a mistake's signs that the taxonomy knows. */
export function classify({ categories, fallback }: Taxonomy, signs: readonly (string | null)[]): string {
  const known = Object.entries(categories);
  return signs.flatMap((sign) => known.find(([, each]) => sign && each.signs.includes(sign))?.[0] ?? [])[0] ?? fallback;
}
