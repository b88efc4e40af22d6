export const REPO = ["--repo <path-or-url>", "the project's repository"] as const;
