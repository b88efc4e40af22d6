import { z } from "zod";

/** `layers` are folders of templates, laid in order. Each is also a section that any template can ask for. */
export const STACKS = {
  "typescript-library": {
    label: "TypeScript library",
    tools: "tsc, Vitest and Biome",
    language: "typescript",
    layers: ["typescript", "library"],
  },
  "typescript-web": {
    label: "TypeScript web app",
    tools: "Vite, Vitest and Biome, with no framework",
    language: "typescript",
    layers: ["typescript", "web"],
  },
  "typescript-fullstack": {
    label: "TypeScript full-stack app",
    tools: "Hono, Postgres, Vitest and Biome, with a browser gate",
    language: "typescript",
    layers: ["typescript", "fullstack"],
  },
  python: { label: "Python package", tools: "Hatchling, pytest and Ruff", language: "python", layers: ["python"] },
} as const;
export type Stack = keyof typeof STACKS;
export const STACK_NAMES = Object.keys(STACKS) as Stack[];

export const answersSchema = z.object({
  stack: z.enum(STACK_NAMES),
  name: z.string().trim(),
  description: z
    .string()
    .trim()
    .max(300, "The description is over 300 characters. Put the rest in MISSION.md afterwards.")
    .regex(/^[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}]*$/u, "The description must be one line of plain text.")
    .default(""),
  mcp: z.boolean().default(false),
});
export type Answers = z.infer<typeof answersSchema>;

/** A package's name without its npm scope. */
export function folderOf(name: string): string {
  return name.slice(name.indexOf("/") + 1);
}

export function moduleOf(name: string): string {
  return name.replaceAll("-", "_");
}
