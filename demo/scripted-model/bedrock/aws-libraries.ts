import { createRequire } from "node:module";

interface AwsLibraries {
  runtime: typeof import("@aws-sdk/client-bedrock-runtime");
  schemas: typeof import("@smithy/core/schema");
  streams: typeof import("@smithy/core/event-streams");
}

const require = createRequire(import.meta.url);

/** Loaded at the first call to Bedrock, since most tests make none. */
export function awsLibraries(): AwsLibraries {
  return {
    runtime: require("@aws-sdk/client-bedrock-runtime"),
    schemas: require("@smithy/core/schema"),
    streams: require("@smithy/core/event-streams"),
  };
}
