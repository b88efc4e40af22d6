import { offerToInstall } from "@/cli/instance/offer-to-install";

if (!(await offerToInstall(["git", "postgres", "bubblewrap", "perl", "chromium"]))) process.exitCode = 1;
