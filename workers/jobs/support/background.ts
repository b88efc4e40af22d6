import type { Documents } from "@/workers/agent/session";
import type { Bench } from "./bench";

/** What the project tells the job's agent, besides the work itself. */
export async function backgroundFor(bench: Bench): Promise<{ governance: Documents; lessons: string[] }> {
  return { governance: await bench.governance(), lessons: [] };
}

/** The articles for an issue's coder. */
export async function articlesFor(_bench: Bench, _issue: string): Promise<Documents> {
  return [];
}
