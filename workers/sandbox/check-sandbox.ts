import { messageOf } from "@/server/core/errors";
import { chooseDriver, NoSandboxError } from "./drivers/choose-driver";
import { diskFullError, isDiskFull } from "./store/disk-room";

/** Starts a sandbox, and says which driver ran it and what it enforces. If none starts, it throws with the fix. */
export async function checkSandbox(): Promise<{ driver: string; limits: string[] }> {
  try {
    if (isDiskFull()) throw new NoSandboxError(diskFullError().message, "Then try again.");
    const { name, copiesLayers } = await chooseDriver({});
    const memory = name === "container" ? "memory" : "memory (by sampling)";
    return {
      driver: name === "bubblewrap" && copiesLayers ? "bubblewrap, without overlays" : name,
      limits: ["time", "output", "processes", memory, "disk (by sampling)"],
    };
  } catch (error) {
    if (error instanceof NoSandboxError) throw error;
    throw new NoSandboxError(messageOf(error), "Mend that, or install bubblewrap, and try again.");
  }
}
