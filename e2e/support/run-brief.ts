import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Script } from "@/demo/scripted-model/script";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { tempDir } from "./git-fixture";
import { createHome } from "./instance";

export async function briefFile(text: string | Buffer = "# Add a\n"): Promise<string> {
  const path = join(tempDir(), "brief.md");
  await writeFile(path, text);
  return path;
}

/** A home of the test's own, whose commands reach a scripted model. */
export async function homeWithModel(
  script: Script,
  provider?: Parameters<Awaited<ReturnType<typeof startScriptedModel>>["env"]>[0],
) {
  const model = await startScriptedModel(script);
  const home = await createHome(model.env(provider));
  onTestFinished(async () => void (await Promise.all([model.close(), home.remove()])));
  const events = async (runId: string) =>
    (await home.run(["events", "--run", runId])).stdout.split("\n").map((line) => JSON.parse(line));
  return { model, home, events };
}
