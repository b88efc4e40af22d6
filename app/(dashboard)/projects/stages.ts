import type { Tone } from "@/app/_ui/badge";

/** The roadmap's groups of run statuses. `counted` follows their number in the list of projects. */
export const STAGES: { title: string; counted?: string; tone: Tone; statuses: string[] }[] = [
  { title: "Waiting for a person", counted: "waiting", tone: "warning", statuses: ["needs-human", "ready", "failed"] },
  {
    title: "In progress",
    counted: "in progress",
    tone: "accent",
    statuses: ["planning", "building", "merging", "paused"],
  },
  { title: "Recently merged", counted: "merged", tone: "neutral", statuses: ["merged"] },
  { title: "Recently cancelled", tone: "neutral", statuses: ["cancelled"] },
];
