import { sentence } from "@/app/_lib/format";
import type { Contract } from "@/server/core/run/plan/contract";

const KINDS: Contract["kind"][] = ["feature", "fix", "refactor", "docs", "chore"];

export const KIND_OPTIONS: [value: string, label: string][] = KINDS.map((kind) => [kind, sentence(kind)]);
