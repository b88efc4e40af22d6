import { NO_TOOLS, type ToolRules } from "../tool-rules";

export const tools: ToolRules = {
  ...NO_TOOLS,
  keepGoingFlags: [
    [/^mvnw?$/, "-Dmaven.test.failure.ignore=true"],
    [/^gradlew?$/, "--continue"],
  ],
  secondCauses: [[/^FAILURE: Build completed with \d+ failures/m, "More than one task of the build failed"]],
  patterns: { buildWrapper: /^(mvnw|gradlew)$/ },
};
