export const REPORTER_FOLDER = "/tmp/.unittest-reporter";
export const REPORTER_VARIABLE = "UNITTEST_ADDOPTS";

/**
 * unittest cannot write a report, and every runner that is built on it has its own way to be extended. So Python loads
 * this as `sitecustomize`. It takes its two flags off the command line, and does nothing until unittest is imported.
 */
export const REPORTER = String.raw`import atexit, os, sys

REPORT, ONLY = "--unittest-report=", "--unittest-file="
given = [word for word in getattr(sys, "argv", []) if word.startswith((REPORT, ONLY))]
if given:
    sys.argv[:] = [word for word in sys.argv if word not in given]
    # This process may be a launcher, such as Poetry.
    os.environ["${REPORTER_VARIABLE}"] = "\n".join(given)
words = [word.strip() for word in os.environ.get("${REPORTER_VARIABLE}", "").replace(" --unittest-", "\n--unittest-").split("\n")]
reports = [word[len(REPORT):] for word in words if word.startswith(REPORT)]
only = {os.path.abspath(word[len(ONLY):]) for word in words if word.startswith(ONLY)}
results, started, running, process, folder = [], [], [], os.getpid(), os.getcwd()


def before(owner, name, action):
    original = getattr(owner, name)

    def method(self, *args, **options):
        action(self, *args)
        return original(self, *args, **options)

    setattr(owner, name, method)


def note_result(result, *_):
    # A test may run tests of its own, and a worker hands its results to its parent.
    workers = sys.modules.get("multiprocessing.process")
    if running or "PYTEST_CURRENT_TEST" in os.environ or (workers and workers.current_process().name != "MainProcess"):
        return
    os.environ.pop("${REPORTER_VARIABLE}", None)
    if not results:
        atexit.register(write_report)
    results.append(result)


def note_start(result, test):
    if any(result is known for known in results):
        started.append(test.id())
        running.append(result)


def note_stop(result, _):
    if running and running[-1] is result:
        running.pop()


def watch(unittest):
    before(unittest.TestResult, "__init__", note_result)
    before(unittest.TestResult, "startTest", note_start)
    before(unittest.TestResult, "stopTest", note_stop)
    if only:
        matches = unittest.TestLoader._match_path
        unittest.TestLoader._match_path = lambda self, name, path, pattern: (
            matches(self, name, path, pattern) and bool(running or os.path.abspath(path) in only)
        )


def file_of(module):
    path = module.replace(".", "/")
    found = [os.path.join(root, path + end) for root in [folder] + sys.path for end in (".py", "/__init__.py")]
    return next((each for each in found if os.path.isfile(each)), path + ".py")


def attributes_of(test):
    parts = test.split(".", 3)
    if parts[:2] == ["unittest", "loader"]:
        return {"name": file_of(parts[-1])}
    # As in "setUpClass (tests.test_shop.CartTest)".
    name, _, owner = test.partition(" (")
    if not (name.startswith(("setUp", "tearDown")) and owner):
        owner, _, name = test.rpartition(".")
    module = owner = owner.rstrip(")")
    while module and module not in sys.modules:
        module = module.rpartition(".")[0]
    path = getattr(sys.modules.get(module), "__file__", None)
    return dict({"classname": owner, "name": name}, **({"file": os.path.abspath(path)} if path else {}))


def write_report():
    if os.getpid() != process or not reports:
        return
    import re
    from xml.etree import ElementTree as xml

    outcomes = {}
    for result in results:
        surprises = [(each[0] if isinstance(each, tuple) else each, "Unexpected success") for each in result.unexpectedSuccesses]
        for tag, entries in ("skipped", result.skipped + result.expectedFailures), ("failure", result.failures + result.errors + surprises):
            for test, text in entries:
                # A subtest's failure is its test's, but its being skipped is not.
                if tag == "failure" or not hasattr(test, "test_case"):
                    outcomes.setdefault(getattr(test, "test_case", test).id(), {}).setdefault(tag, []).append(str(text))
        if result.shouldStop:
            sys.stderr.write("unittest stopped before its last test\n")
    if not started and "_pytest" in sys.modules:
        return
    # One script may start several processes.
    suite = xml.parse(reports[-1]).getroot() if os.path.exists(reports[-1]) else xml.Element("testsuite")
    for test in started + sorted(set(outcomes) - set(started)):
        case = xml.SubElement(suite, "testcase", attributes_of(test))
        for tag, texts in outcomes.get(test, {}).items():
            xml.SubElement(case, tag).text = re.sub("[\0-\x08\x0b-\x1f\ud800-\udfff]", "?", "\n".join(texts))
    xml.ElementTree(suite).write(reports[-1], encoding="utf-8")


class WaitForUnittest:
    def find_spec(self, name, path=None, target=None):
        if name != "unittest":
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec and spec.submodule_search_locations and spec.loader:
            load = spec.loader.exec_module

            def load_and_watch(module):
                sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
                load(module)
                watch(module)

            spec.loader.exec_module = load_and_watch
        return spec


if (reports or only) and "unittest" in sys.modules:
    watch(sys.modules["unittest"])
elif reports or only:
    sys.meta_path.insert(0, WaitForUnittest())

# The interpreter or the project may have a sitecustomize too, which this one hides.
sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
own = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = own
`;
