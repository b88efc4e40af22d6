import { quote } from "@/server/core/text/quote";
import { flags, type Runner, withoutFlags } from "../runner";
import { readCtest } from "./read-ctest";

const SELECTOR = "/tmp/millwright-ctest.pl";
/** ctest keeps only the first kilobyte of what a passing test prints, which would hide most of its cases. */
const KEPT_OUTPUT_BYTES = 16_000_000;

/**
 * Takes the build folder and source files, and prints a range for `ctest -I`. An object file's path names its target,
 * and a test's command names its program. Where a file leads to no test, all of them run.
 */
const SELECTOR_TEXT = String.raw`use File::Find;
my ($build, @files) = @ARGV;
my (%targets, %numbers);
find(sub { $targets{$2}{$1} = 1 if $File::Find::name =~ m{/([^/]+)\.dir/(?:.*/)?([^/]+)\.o$} }, $build);
chdir $build;
my $listing = qx(ctest -N -V);
for my $file (@files) {
  my $programs = join "|", map { quotemeta } keys %{$targets{$file =~ s{.*/}{}r}};
  my @found = $programs ? $listing =~ m{^(\d+): Test command: .*/(?:$programs)(?:["\s]|$)}mg : ();
  print("1,,1"), exit unless @found;
  @numbers{@found} = ();
}
print join ",", 0, 0, 0, keys %numbers;
`;

export const ctest: Runner = {
  name: "ctest",
  startedBy: ([program, ...args]) =>
    Number(program === "ctest" && !args.some((arg) => /^(-[NS]|--(build-and-test|script|show-only.*))$/.test(arg))),
  files: /\.(c|cc|cpp|cxx)$/,
  takesPaths: false,
  sharesProcess: true,
  switches: /^(-(V+|Q|j\d+)|--(output-on-failure|verbose|extra-verbose|progress|quiet|schedule-random))$/,
  format: readCtest,
  report: (args, file) => [
    ...withoutFlags(args, /^--(output-junit|test-output-size-)/),
    ...flags(`--output-junit ${file}`),
    ...flags(...["passed", "failed"].map((kind) => `--test-output-size-${kind} ${KEPT_OUTPUT_BYTES}`)),
  ],
  reporterFiles: { [SELECTOR]: SELECTOR_TEXT },
  select: () => [],
  selectWhenBuilt(files, args) {
    const folder = args.find(({ flag }) => flag === "--test-dir")?.value ?? ".";
    return `-I "$(perl ${[SELECTOR, folder, ...files].map(quote).join(" ")})"`;
  },
  runAll: () => ({ add: [] }),
};
