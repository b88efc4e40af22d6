import { MillwrightError } from "@/server/core/errors";
import type { Actor } from "@/server/core/team/actor";
import { changeLibrary } from "@/server/platform/log/change-library";
import { readAgent } from "./read-agents";
import { assignmentsWith } from "./read-role-assignments";

/** An archived agent keeps its versions, since runs name them. Saving or rolling back restores it. */
export function archiveAgent({ actor: by, name }: { actor: Actor; name: string }): Promise<void> {
  return changeLibrary(async () => {
    const { number, builtIn } = await readAgent({ name });
    if (builtIn) throw new MillwrightError("invalid", `${name} is built in. A project can use another in its place.`);
    const projects = (await assignmentsWith(name)).map(({ project }) => project);
    if (projects.length > 0)
      throw new MillwrightError("conflict", `${name} works on ${projects.join(", ")}. Take it off there first.`);
    return [{ type: "agent.archived", data: { name, number, by } }];
  });
}
