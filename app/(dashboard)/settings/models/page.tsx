"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { Loaded } from "@/app/_ui/states";
import { UnpricedModels } from "../../_parts/unpriced-models";
import { useListedIds } from "./listings";
import { ModelSuggestions, type ModelsPageData } from "./parts";
import { Prices } from "./prices";
import { Providers } from "./providers";
import { RoleModels } from "./role-models";
import { SecondOpinions } from "./second-opinions";

function Suggestions({ settings }: { settings: ModelsPageData }): ReactNode {
  return <ModelSuggestions ids={useListedIds(settings)} />;
}

export default function ModelsPage(): ReactNode {
  return (
    <Loaded query={useQuery(trpc.models.settings.queryOptions())}>
      {(settings) => (
        <>
          <Providers settings={settings} />
          <RoleModels settings={settings} />
          <SecondOpinions settings={settings} />
          <Prices settings={settings} />
          <UnpricedModels />
          <Suggestions settings={settings} />
        </>
      )}
    </Loaded>
  );
}
