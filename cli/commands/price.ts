import { MillwrightError } from "@/server/core/errors";
import { normalModelId } from "@/server/core/models/model-id";
import { say } from "../library/output";

export function price(model: string, given: { input?: number; output?: number; free?: boolean }): Promise<void> {
  const { input, output } = given.free ? { input: 0, output: 0 } : given;
  if (input === undefined || output === undefined)
    throw new MillwrightError("invalid", "Give both --input and --output, or --free.");
  const id = normalModelId(model);
  return say(async ({ models }) => {
    const { prices } = await models.settings.query();
    const next = { ...(!given.free && prices[id]), inputPerMillion: input, outputPerMillion: output };
    await models.save.mutate({ shown: { prices }, prices: { ...prices, [id]: next } });
    return `${id} costs $${input} in and $${output} out, per million tokens. \`millwright resume\` follows the runs that waited.`;
  });
}
