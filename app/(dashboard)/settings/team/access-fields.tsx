import { type ReactNode, useState } from "react";
import { sentence } from "@/app/_lib/format";
import { useCan } from "@/app/_lib/use-me";
import { useProjects } from "@/app/_lib/use-projects";
import type { Fields } from "@/app/_ui/form";
import { Checkbox, Field, Select, Switch } from "@/app/_ui/inputs";
import { can, ROLES, type TeamRole } from "@/server/core/team/permissions";
import type { Access } from "@/server/team/schemas";

const ABOUT: Record<TeamRole, string> = {
  viewer: "Reads everything in their projects, and changes nothing.",
  member: "Files briefs and comments.",
  maintainer: "Also steers runs, signs plans, waives findings and approves merges.",
  admin: "Also manages projects, models and the team. Sees every project.",
  owner: "Also manages owners and sign-in providers.",
};

export function readAccess({ text, checked, all }: Fields): Access {
  return { role: text("role") as TeamRole, allProjects: checked("allProjects"), projectIds: all("projectIds") };
}

export function AccessFields({ initial }: { initial: Access }): ReactNode {
  const [role, setRole] = useState(initial.role);
  const [allProjects, setAllProjects] = useState(initial.allProjects);
  const [projectIds, setProjectIds] = useState(initial.projectIds);
  const projects = useProjects().data ?? [];
  const mayMakeOwners = useCan("manage-owners");
  const roles = ROLES.filter((each) => each !== "owner" || mayMakeOwners);
  const seesAll = can(role, "manage-team");
  return (
    <>
      <Field label="Role" hint={ABOUT[role]}>
        <Select options={roles.map((each) => [each, sentence(each)])} name="role" value={role} onValue={setRole} />
      </Field>
      <input type="hidden" name="allProjects" value={allProjects ? "on" : ""} />
      {projectIds.map((id) => (
        <input key={id} type="hidden" name="projectIds" value={id} />
      ))}
      <Switch
        label="All projects"
        hint="Those added later too."
        checked={allProjects || seesAll}
        disabled={seesAll}
        onCheckedChange={setAllProjects}
      />
      {!allProjects && !seesAll && (
        <fieldset aria-label="Projects" className="grid max-h-48 gap-2 overflow-y-auto rounded-md border p-3">
          {projects.length === 0 && <p className="text-muted">There are no projects yet.</p>}
          {projects.map(({ id, name }) => (
            <Checkbox
              key={id}
              label={name}
              checked={projectIds.includes(id)}
              onCheckedChange={(on) =>
                setProjectIds(on ? [...projectIds, id] : projectIds.filter((other) => other !== id))
              }
            />
          ))}
        </fieldset>
      )}
    </>
  );
}
