import { PROVIDER_VARIABLES } from "@/server/core/models/providers";

/** A cloud's library must never find the identity of the machine that runs the tests. */
const NO_MACHINE_IDENTITY = { AWS_EC2_METADATA_DISABLED: "true", METADATA_SERVER_DETECTION: "none" };
const SETTINGS =
  /^(DATABASE_URL|REDIS_URL|NEXTAUTH_\w+|(ANTHROPIC|OPENAI|AWS|AZURE|GOOGLE)_\w+|(GITHUB|GITEA)_TOKEN|MILLWRIGHT_(HOME|MODEL|URL|PREVIEW_URL|TOKEN|SECRET_KEY|HARNESS\w*))$/;

for (const name of Object.keys(process.env)) {
  if (SETTINGS.test(name) || PROVIDER_VARIABLES.some((variable) => name.startsWith(variable))) delete process.env[name];
}
Object.assign(process.env, NO_MACHINE_IDENTITY);
// Many tests add a project, and few look at its check.
process.env.MILLWRIGHT_CHECK_ON_ADD = "0";
// No test may depend on a vendor's host, and only those of `check:ecosystems` on conda-forge.
process.env.MILLWRIGHT_VENDOR_HOSTS = "off";
if (!process.env.ALL_ECOSYSTEMS) process.env.MILLWRIGHT_CONDA = "off";
process.env.MILLWRIGHT_LOG_LEVEL ||= "error";
