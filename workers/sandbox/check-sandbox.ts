import { messageOf } from "@/server/core/errors";
import { chooseDriver, NoSandboxError } from "./drivers/choose-driver";
import { diskFullError, isDiskFull } from "./store/disk-room";

type SandboxCheck = { ok: true; driver: string; limits: string[] } | { ok: false; problem: string; fix: string };

/** Starts a sandbox, and says which driver ran it and what it enforces. */
export async function checkSandbox(): Promise<SandboxCheck> {
  try {
    if (isDiskFull()) return { ok: false, problem: diskFullError().message, fix: "Then try again." };
    const { name, copiesLayers } = await chooseDriver({});
    const memory = name === "container" ? "memory" : "memory (by sampling)";
    return {
      ok: true,
      driver: name === "bubblewrap" && copiesLayers ? "bubblewrap, without overlays" : name,
      limits: ["time", "output", "processes", memory, "disk (by sampling)"],
    };
  } catch (error) {
    if (error instanceof NoSandboxError) return { ok: false, problem: error.problem, fix: error.fix };
    return { ok: false, problem: messageOf(error), fix: "Mend that, or install bubblewrap, and try again." };
  }
}
