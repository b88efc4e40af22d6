import { z } from "zod";
import type { ListedModel } from "@/server/core/models/listed-model";
import { maybe, modelName, namesAnotherTask } from "./fields";
import { type ListSource, readPages } from "./list-source";

/** The last version that lists deployments to a resource's key. `/models` lists what could be deployed. */
const API_VERSION = "2023-03-15-preview";

const entry = z.object({ id: modelName, model: modelName, status: maybe(z.string()) });

export async function listAzure(source: ListSource): Promise<ListedModel[] | null> {
  const url = `${source.root.replace(/\/v1$/, "")}/deployments?api-version=${API_VERSION}`;
  const deployments = await readPages(source, { url, field: "data", entry });
  return (
    deployments
      ?.filter(({ model, status = "" }) => !namesAnotherTask(model) && !/failed|deleted|canceled/i.test(status))
      .map(({ id, model }) => ({ name: id, basedOn: model, facts: {} })) ?? null
  );
}
