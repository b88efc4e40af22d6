"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Loaded } from "@/app/_ui/states";
import { Prices } from "./prices";
import { Providers } from "./providers";
import { RoleModels } from "./role-models";
import { SecondOpinions } from "./second-opinions";

export default function ModelsPage(): ReactNode {
  return (
    <Loaded query={useQuery(trpc.models.settings.queryOptions())}>
      {(settings) => (
        <>
          <Providers settings={settings} />
          <RoleModels settings={settings} />
          <SecondOpinions settings={settings} />
          <Prices settings={settings} />
        </>
      )}
    </Loaded>
  );
}
