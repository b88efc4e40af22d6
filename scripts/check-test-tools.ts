import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { offerPackages, tryMachine } from "@/cli/instance/offer-to-install";
import { removeFolder } from "@/workers/sandbox/store/folders";
import { untilDiscarded } from "@/workers/sandbox/with-sandbox";

const TOOLS = join(import.meta.dirname, "test-tools.sh");

async function findMissing(): Promise<string[]> {
  return (await execa("bash", [TOOLS, "missing"], { lines: true })).stdout;
}

/** The sandbox is tried in a home of its own, as the tests leave the developer's alone. */
async function machineWorks(): Promise<boolean> {
  const home = await mkdtemp(join(tmpdir(), "millwright-trial-"));
  process.env.MILLWRIGHT_HOME = home;
  return tryMachine().finally(() => untilDiscarded().then(() => removeFolder(home)));
}

await offerPackages(await findMissing());
const micromamba = await execa("bash", [TOOLS, "check_micromamba"], { stdio: "inherit", reject: false });
if ((await findMissing()).length > 0 || !(await machineWorks()) || micromamba.failed) process.exitCode = 1;
