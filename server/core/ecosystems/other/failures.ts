import { type FailureRules, missingVariable, staleLockfile, wrongToolchain } from "../failure-rules";

export const failures: FailureRules = {
  signs: [
    {
      pattern: /Your Ruby version is \S+ but your Gemfile specified ([^\n]+)/,
      read: (version) => wrongToolchain("Ruby", "ruby", version),
    },
    {
      pattern: /the lockfile can't be updated because frozen mode is set/,
      read: () => staleLockfile("Gemfile.lock", "bundle install"),
    },
    { pattern: /key not found: "([A-Z]\w+)"/, read: missingVariable },
  ],
  errorLine: null,
  filler: null,
};
