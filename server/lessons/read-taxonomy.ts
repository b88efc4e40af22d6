import { parse } from "yaml";
import { type Taxonomy, taxonomySchema } from "@/server/core/library/taxonomy";
import { readAgentData } from "@/server/platform/paths";

export function readTaxonomy(): Taxonomy {
  return taxonomySchema.parse(parse(readAgentData("taxonomy.yml")));
}
