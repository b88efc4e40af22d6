import { execa } from "execa";
import { expect, test } from "vitest";

test("log lines are JSON on standard error, without secrets", async () => {
  const script = `
    import { logger } from "./server/platform/logger";
    import { holdSecret } from "./server/platform/secrets/held-secrets";
    const stored = holdSecret('a "quoted" secret');
    logger.error({ err: new Error("bad key " + process.env.OPENAI_API_KEY), deep: { stored, body: JSON.stringify({ stored }), unknown: "ghp_" + "a1".repeat(18) } }, "to https://me:pw@host/x");`;
  const { stdout, stderr } = await execa("node", ["--import=tsx", "--input-type=module", "-e", script], {
    env: { OPENAI_API_KEY: "dummy-key-12345", MILLWRIGHT_LOG_LEVEL: "info" },
  });
  expect(stdout).toBe("");
  expect(stderr).not.toContain("dummy-key-12345");
  expect(JSON.parse(stderr)).toMatchObject({
    level: "error",
    msg: "to https://me:[redacted]@host/x",
    err: { message: "bad key [redacted]" },
    deep: { stored: "[redacted]", body: '{"stored":"[redacted]"}', unknown: "[redacted]" },
  });
});
