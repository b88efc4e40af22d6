import { homeDir } from "@/server/platform/paths";
import { withInterruption } from "../instance/interruption";
import { offerToInstall, type Prerequisite, tryMachine } from "../instance/offer-to-install";
import { type StartOptions, startInstance } from "../instance/start-instance";

export async function start(options: StartOptions): Promise<void> {
  const wanted: Prerequisite[] = ["git"];
  if (!process.env.DATABASE_URL) wanted.push("postgres");
  if (options.worker && process.platform === "linux") wanted.push("bubblewrap", "perl");
  await offerToInstall(wanted);

  await withInterruption(async (interrupted) => {
    const { url, setupUrl, stop } = await startInstance(options);
    const lines = [`Millwright is running at ${url}`];
    if (setupUrl) lines.push(`Make the owner's account with this one-time link: ${setupUrl}`);
    console.log([...lines, `Its home is ${homeDir()}. Ctrl+C stops it.`].join("\n"));
    // Nothing waits for this: the dashboard works without a sandbox, and a question must not hold up stopping.
    void tryMachine({ needsSandbox: Boolean(options.worker) });
    const { signal } = await interrupted;
    console.log("Stopping...");
    await stop(signal);
  });
}
