import { z } from "zod";

const BUILT_IN_SERVICES = ["postgres", "redis", "mysql", "mongodb"] as const;

const commandServiceSchema = z.strictObject({
  name: z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, "A service's name is lower-case letters, digits and dashes."),
  /** Keeps running. */
  run: z.string().min(1),
  /** Tried until it exits with 0. */
  ready: z.string().min(1).optional(),
  /** Waited for, and given to every command as `NAME_PORT` and `NAME_URL`. */
  port: z.int().min(1024).max(65535).optional(),
  /** Given to every command. */
  env: z.record(z.string(), z.coerce.string()).optional(),
});
export type CommandService = z.infer<typeof commandServiceSchema>;

export const serviceSchema = z.union(
  [z.string().trim().toLowerCase().pipe(z.enum(BUILT_IN_SERVICES)), commandServiceSchema],
  "A service is postgres, redis, mysql, mongodb, or a command such as { name: api, run: npm start, port: 4000 }.",
);
export type Service = z.infer<typeof serviceSchema>;

/** What one sandbox may use. */
export const sandboxLimitsSchema = z.strictObject({
  memoryMb: z.int().min(64).default(4096),
  processes: z.int().min(16).default(512),
  diskMb: z.int().min(16).default(20_480),
  /** For each command. */
  outputMb: z.int().min(1).default(256),
  /** For `setup`, and again for `prepare`. */
  setupMinutes: z.number().positive().max(1440).default(20),
});
export type SandboxLimits = z.infer<typeof sandboxLimitsSchema>;
