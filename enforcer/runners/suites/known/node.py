"""`node --test`, through a reporter of ours."""

from enforcer.core.calls import Call, Edit
from enforcer.core.patterns import regex
from enforcer.runners.suites import model
from enforcer.runners.suites.known import javascript
from enforcer.runners.suites.model import Job, Runner
from enforcer.source.compiled import TYPESCRIPT

_ABOUT_TYPES = regex(r"\b[cm]?tsx?\b|-types\b")
_FLAGS = ("--test", "--experimental-strip-types", "--experimental-test-coverage", "--enable-source-maps")


def _recognises(call: Call) -> bool:
    if call.program not in ("node", "tsx") or "--test" not in call.arguments:
        return False
    # After a script's name, --test is that script's option.
    return all(index > call.arguments.index("--test") for index in call.operands(*_FLAGS))


def _prepare(job: Job) -> list[Edit]:
    call = job.call
    # Node pairs reporters with destinations in order, and wants as many of each.
    to_screen = "--test-reporter-destination=stdout"
    options = [f"--test-reporter={model.install(job, 'for_node.mjs').as_uri()}", to_screen]
    given = [*call.arguments, *job.env.get("NODE_OPTIONS", "").split()]
    names = [word.partition("=")[0] for word in given]
    if "--test-reporter" not in names:
        options += ["--test-reporter=spec", to_screen]
    elif "--test-reporter-destination" not in names:
        options.append(to_screen)
    if not call.is_direct:
        # Options that npm appends would come after the files, where Node takes them for files.
        job.env["NODE_OPTIONS"] = " ".join([job.env.get("NODE_OPTIONS", ""), *options]).strip()
        return []
    options += javascript.title_filter(job, "--test-name-pattern")
    # Node runs any file that it is given, whoever's test it is.
    are_its_own = all("node:test" in javascript.imported_runners(test.path, job.tree) for test in job.only)
    # TypeScript that it is not told how to read runs from a compiled copy.
    reads_types = call.program == "tsx" or any(map(_ABOUT_TYPES.search, given))
    are_readable = reads_types or not any(test.path.endswith(TYPESCRIPT) for test in job.only)
    files = javascript.file_filter(job, _FLAGS) if are_its_own and are_readable else []
    return [call.insert(call.arguments.index("--test") + 1, *options), *files]


RUNNER = Runner(
    "node:test",
    _recognises,
    javascript.importing("node:test"),
    _prepare,
    model.read_probe,
    alters_output=True,
)
