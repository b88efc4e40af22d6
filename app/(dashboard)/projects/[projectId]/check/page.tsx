"use client";

import type { ReactNode } from "react";
import { ProjectCheckSection } from "../../../_parts/check/project-check";
import { useProject } from "../use-project";

export default function CheckPage(): ReactNode {
  return <ProjectCheckSection projectId={useProject().id} />;
}
