/** Signs that are looked for in every project, whatever its language. Most are of use to only one or two languages. */
export interface Patterns {
  // Of a path:
  testFile: RegExp | null;
  /** Only tests use it, wherever it lies. */
  testHelper?: RegExp;
  /** Tests load it without naming it. */
  loadedUnasked?: RegExp;
  /** It is listed among a runner's tests in order to be loaded before them. */
  loadedFirst?: RegExp;
  /** It is a program or a settings file, which does its work when it is loaded. */
  program?: RegExp;
  thirdParty?: RegExp;
  /** It looks like source, but a tool keeps it up to date. */
  toolOutput?: RegExp;
  // Of an added line:
  /** It could alter what tests in other files see. */
  reachesOtherTests?: RegExp;
  // Of a whole text:
  startsPrograms?: RegExp;
  usesTestLibrary?: RegExp;
  /** It declares tests, though its runner would pass the file as a whole if none of them ran. */
  declaresTests?: RegExp;
  // Of a program's name:
  /** A runner may be among its arguments. */
  wrapsRunner?: RegExp;
  /** It stands directly before the name of the tool that it starts. */
  launcher?: RegExp;
  /** It runs the file that it is given. */
  interpreter?: RegExp;
  /** No shell function is likely to have this name. */
  wellKnown?: RegExp;
  /** It runs other commands, in a way that cannot be followed. */
  taskRunner?: RegExp;
  /** It is a task runner when it is told to `run`. */
  runsTasks?: RegExp;
  /** A script of the repository that only fetches and starts a build tool. */
  buildWrapper?: RegExp;
  measuresCoverage?: RegExp;
  /** It tidies up, waits or asks. */
  noCheck?: RegExp;
  /** It is given TAP, and prints it in another form. */
  tapFormatter?: RegExp;
  // Of a command:
  /** A gate with this command is a test gate. */
  testGate?: RegExp;
  /** A step that mentions this may run tests. */
  testStep?: RegExp;
  formatter?: RegExp;
  // Of output:
  missingScript?: RegExp;
  noTests?: RegExp;
  failedAssertion?: RegExp;
  /** Global. A group holds the function, class, module or parameter that an error says is not there. */
  missingName?: RegExp;
  // Of a name in a report:
  sourcePath?: RegExp;
  /** A test and its subtests, with slashes between them. */
  subtests?: RegExp;
  /** A last title, as the first group, and its parameter. */
  withParameter?: RegExp;
}
