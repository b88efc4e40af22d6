import { randomUUID } from "node:crypto";
import { z } from "zod";
import { throwIfUnavailable } from "@/server/core/errors";
import { MISSING, type ReportedTest } from "@/server/core/gates/reports/report";
import { quote } from "@/server/core/text/quote";
import { installBrowser } from "@/workers/sandbox/browser/install-browser";
import { execIn, type GateRun, type OpenGate } from "./open-gate";

const MAX_SCREENSHOT_BYTES = 4 * 1024 * 1024;

export async function runBrowser(openGate: OpenGate): Promise<GateRun> {
  const { workspace, task } = openGate;
  const { url, pages = [new URL(url as string).pathname] } = task.command.gate;
  const folder = `/tmp/browser-${randomUUID()}`;
  const browser = await installBrowser(workspace, "open-pages.cjs");
  if ("missing" in browser) return { exitCode: 127, output: "", report: null, cannotRun: browser.missing };
  const job = JSON.stringify({ run: task.command.run, url, pages, folder });
  const { exitCode, output, stoppedBy } = await execIn(openGate, `mkdir ${folder} && ${browser.command} ${quote(job)}`);
  if (exitCode !== 0) return { exitCode, output, report: null, cannotRun: stoppedBy ?? undefined };

  const errors = await workspace
    .readFile(`${folder}/errors.json`, 1_000_000)
    .then((bytes) => z.array(z.array(z.string())).length(pages.length).parse(JSON.parse(bytes.toString())))
    .catch(throwIfUnavailable);
  if (!errors) return { exitCode, output, report: MISSING };
  const tests = pages.map((page, index): ReportedTest => {
    const detail = errors[index]?.join("\n");
    return { name: `opens ${page}`, ...(detail ? { status: "failed", detail } : { status: "passed" }) };
  });
  const shots = await Promise.all(
    pages.map(async (name, index) => {
      const png = await workspace.readFile(`${folder}/${index}.png`, MAX_SCREENSHOT_BYTES).catch(throwIfUnavailable);
      return png ? [{ name, base64: png.toString("base64") }] : [];
    }),
  );
  return { exitCode, output, report: { tests, problem: null }, screenshots: shots.flat() };
}
