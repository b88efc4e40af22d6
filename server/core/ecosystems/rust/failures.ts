import {
  CONFLICT,
  type FailureRules,
  missingPackage,
  missingVariable,
  staleLockfile,
  unknownVersion,
  wrongToolchain,
} from "../failure-rules";

const wrongRust = (version: string): ReturnType<typeof wrongToolchain> => wrongToolchain("Rust", "rust", version);

export const failures: FailureRules = {
  signs: [
    {
      pattern: /lock file \S+ (?:needs to be updated but|because) --(?:locked|frozen) was passed/,
      read: () => staleLockfile("Cargo.lock", "cargo update --workspace"),
    },
    { pattern: /requires rustc (\d[\d.]*\d)/, read: wrongRust },
    { pattern: /feature `edition2024` is required/, read: () => wrongRust("1.85") },
    {
      pattern: /may not be used on the stable release channel|is only accepted on the nightly/,
      read: () => ({ explanation: "It needs a nightly Rust, and the sandbox has a stable one." }),
    },
    { pattern: /linker `cc` not found/, read: () => missingPackage("a C compiler", "c-compiler") },
    {
      pattern: /Could not find (?:directory of OpenSSL|openssl via pkg-config)/,
      read: () => missingPackage("OpenSSL", "openssl"),
    },
    { pattern: /Could not find `protoc`/, read: () => missingPackage("protoc", "libprotobuf") },
    { pattern: /Unable to find libclang/, read: () => missingPackage("libclang", "libclang") },
    { pattern: /no such (?:sub)?command: `nextest`/, read: () => missingPackage("cargo-nextest", "cargo-nextest") },
    {
      pattern: /environment variable `(\w+)` not defined|set `(DATABASE_URL)` to use query macros/,
      read: missingVariable,
    },
    {
      pattern: /no matching package named `([\w-]+)`|failed to select a version for the requirement `([^`\n]+)`/,
      read: unknownVersion,
    },
    { pattern: /failed to select a version for `/, read: () => CONFLICT },
  ],
  errorLine: /^error\[E\d+\]: |^thread '.*panicked at /,
  filler:
    /^\s*(?:Compiling|Checking|Downloading|Downloaded|Updating|Locking|Adding|Finished) |^error: (?:could not compile|aborting due to|test failed, to rerun)|^For more information about/,
};
