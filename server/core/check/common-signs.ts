import { ECOSYSTEMS } from "@/server/core/ecosystems";
import {
  type Diagnosis,
  type FailureSign,
  type Lack,
  missingPackage,
  missingVariable,
  OUT_OF_MEMORY,
} from "@/server/core/ecosystems/failure-rules";

type Limit = (Lack & { kind: "raise-limit" })["limit"];

/** The conda-forge packages of programs that belong to no language of ours. */
const PROGRAMS: Record<string, string> = {
  ...Object.fromEntries(
    "autoconf automake bison cmake curl deno ffmpeg flex gettext git-lfs hugo jq just libtool m4 make meson nasm ninja openssl pandoc patch perl php pkg-config rsync ruby shellcheck swig tmux unzip wget zip zsh"
      .split(" ")
      .map((name) => [name, name]),
  ),
  bundle: "ruby",
  cc: "c-compiler",
  gcc: "c-compiler",
  "c++": "cxx-compiler",
  "g++": "cxx-compiler",
  gfortran: "fortran-compiler",
  clang: "clang",
  convert: "imagemagick",
  dot: "graphviz",
  gpg: "gnupg",
  msgfmt: "gettext",
  pg_config: "libpq",
  protoc: "libprotobuf",
  psql: "postgresql",
  rg: "ripgrep",
  sqlite3: "sqlite",
  ssh: "openssh",
};

function missingProgram(name: string): Diagnosis {
  if (/^(docker|docker-compose|podman|sudo|apt|apt-get)$/.test(name))
    return { explanation: `A sandbox has no ${name}. Name what it would provide under \`packages\` or \`services\`.` };
  const table = [...ECOSYSTEMS.map(({ toolchain }) => toolchain.packages), PROGRAMS].find((each) =>
    Object.hasOwn(each, name),
  );
  return missingPackage(`the program ${name}`, table?.[name]);
}

function overLimit(explanation: string, limit: Limit): () => Diagnosis {
  return () => ({ explanation, lack: { kind: "raise-limit", limit } });
}

function noServer(name: "postgres" | "redis", title: string): () => Diagnosis {
  return () => ({ explanation: `It connects to ${title}, and none is running.`, lack: { kind: "add-service", name } });
}

function refusedAt(port: number): string {
  const refused = "(?:ECONNREFUSED|[Cc]onnection refused|Connect call failed)";
  return `${refused}.{0,80}\\b${port}\\b|\\b${port}\\b.{0,80}${refused}`;
}

/** The sandbox's own words, which settle the matter. */
export const LIMIT_SIGNS: FailureSign[] = [
  {
    pattern: /^The command was stopped at its time limit/m,
    read: overLimit("It took too long, or it waits for something.", "time"),
  },
  { pattern: /^The command was stopped at the output limit/m, read: overLimit("It printed too much.", "outputMb") },
  { pattern: /^The command was stopped at the sandbox's memory limit/m, read: () => OUT_OF_MEMORY },
  {
    pattern: /^The command was stopped at the sandbox's limit of \d+ processes/m,
    read: overLimit("It started too many processes.", "processes"),
  },
  { pattern: /^The command was stopped at the sandbox's disk limit/m, read: overLimit("It wrote too much.", "diskMb") },
];

/** What tools of any language print. They are less sure than a language's own signs. */
export const COMMON_SIGNS: FailureSign[] = [
  {
    pattern: new RegExp(
      `${refusedAt(5432)}|\\.s\\.PGSQL\\.5432.{0,40}No such file|reach database server at .{0,40}5432`,
    ),
    read: noServer("postgres", "PostgreSQL"),
  },
  { pattern: new RegExp(refusedAt(6379)), read: noServer("redis", "Redis") },
  {
    pattern: new RegExp(`${refusedAt(3306)}|${refusedAt(27017)}|Can't connect to (?:local )?MySQL`),
    read: () => ({
      explanation: "It connects to a database, and none is running. Add a command that starts it under `services`.",
    }),
  },
  {
    pattern:
      /: ([A-Z][A-Z\d_]+): (?:unbound variable|parameter (?:null or )?not set)|(?:[Mm]issing|[Rr]equired|[Uu]ndefined|[Ss]et the) (?:required )?[Ee]nv(?:ironment)? ?var(?:iable)?s?:? ["'`]?([A-Z][A-Z\d_]{2,})\b|[Ee]nv(?:ironment)? var(?:iable)? ["'`]?([A-Z][A-Z\d_]{2,})["'`]? (?:is |was )?(?:not set|not defined|not found|missing|required|must be set)|(?<![\w-])([A-Z][A-Z\d]{0,30}(?:_[A-Z\d]{1,30}){1,8})["'`]? (?:environment variable )?(?:is not set|is required|is missing|must be set)/,
    read: missingVariable,
  },
  {
    pattern:
      /: (?:\d+: )?([\w.+-]{1,60}): (?:command )?not found$|\benv: [‘']?([\w.+-]{1,60})[’']?: No such file|^g?make(?:\[\d+\])?: ([\w.+-]{1,60}): No such file|\bspawn(?:Sync)? ([\w.+-]{1,60}) ENOENT|exec: "([\w.+-]{1,60})": executable file not found|command '([\w.+-]{1,60})' failed: No such file|Cannot run program "([\w.+-]{1,60})"/m,
    read: missingProgram,
  },
  {
    pattern:
      /\bfork: (?:retry: )?Resource temporarily unavailable|\bspawn \S{0,200} ?EAGAIN|unable to create (?:new )?native thread|can't start new thread|failed to create new OS thread/,
    read: overLimit("It started too many processes or threads.", "processes"),
  },
  {
    pattern:
      /Cannot connect to the Docker daemon|rootless Docker not found|Could not find a (?:valid Docker environment|working container runtime)|DockerException: /,
    read: () => ({ explanation: "It starts containers, which a sandbox cannot. Give it `services` instead." }),
  },
  {
    pattern:
      /\bE(?:429|50[234])\b|\b(?:429|50[234]) \(?(?:Too Many|Bad Gateway|Service Unavailable|Gateway Time)|gateway could not reach the host/,
    read: () => ({ explanation: "A server did not answer. Check that this machine can reach it, and try again." }),
  },
  {
    pattern:
      /getaddrinfo (?:EAI_AGAIN|ENOTFOUND)|Temporary failure in name resolution|Could not resolve host|[Nn]etwork is unreachable|UnknownHostException|dial tcp: lookup /,
    read: () => ({
      explanation: "It tried to reach the network by itself. Only `setup` has one, through the proxy in HTTPS_PROXY.",
    }),
  },
  {
    pattern: /^.{0,200}sh: (?:line \d+: |\d+: )?(\S+): Permission denied$/m,
    read: (path) => ({
      explanation: `${path} is not executable, or may not be written. A script must be committed as executable.`,
    }),
  },
  {
    pattern: /bad interpreter|\$'\\r': command not found|\benv: \S+\\r\S*: No such file/,
    read: () => ({
      explanation: "A script's first line names no program that is there, or the script has Windows line endings.",
    }),
  },
];
