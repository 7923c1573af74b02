"""Whether the workflows, or GitLab's job, name an Enforcer that CI can fetch."""

import re
from collections.abc import Iterator

from enforcer.core.errors import EnforcerError
from enforcer.core.paths import GITLAB_CI, UNKNOWN_OWNER, WORKFLOW_FOLDER, is_workflow
from enforcer.core.text import listed
from enforcer.integrations.doctor.model import Clone, Line
from enforcer.integrations.init.source import Source
from enforcer.rules.policy.documents import read_text, syntax_problem
from enforcer.rules.policy.gitlab import gitlab_guards
from enforcer.rules.policy.gitlab_files import ci_file_problem
from enforcer.rules.policy.workflows import workflow_guards

_SUBJECT = "CI"
_NAME_IT = "Run `enforcer init --source OWNER/enforcer@COMMIT`."
_USES = r"""uses: ["']?([^\s"']{0,200}/enforcer\b[^\s"']{0,200}|[^\s"']{1,400}+(?=[^\n]{0,200}+\n *+id: enforcer))"""


def examine(clone: Clone) -> Iterator[Line]:
    files = clone.files
    candidates = [*filter(is_workflow, files.under(WORKFLOW_FOLDER)), GITLAB_CI]
    faults = [
        Line(_SUBJECT, "broken", f"{path} cannot be read: {error}", "Correct that file.")
        for path in candidates
        if "enforcer" in read_text(files, path)
        if (error := (ci_file_problem if path == GITLAB_CI else syntax_problem)(files, path))
    ]
    yield from faults
    guards = [*workflow_guards(files), *gitlab_guards(files)]
    paths = sorted({guard.path for guard in guards})
    if not paths and not faults:
        yield Line(
            _SUBJECT, "off", "no workflow or job runs Enforcer, and hooks only advise", "Run `enforcer init`."
        )
    yield from dict.fromkeys(line for path in paths for line in _sources(clone, path))
    if any(guard.duty.endswith("pull_request_target") and guard.binding for guard in guards):
        detail = "it runs on pull_request_target, which GitHub blocks by default in public repositories"
        yield Line(_SUBJECT, "unsure", detail, "Run `enforcer init --hardened`.")
    if paths and not any(clone.repository.find_object(f"HEAD:{path}") for path in paths):
        yield Line(_SUBJECT, "unsure", f"not committed yet: {listed(paths)}", "Commit and push.")


def _sources(clone: Clone, path: str) -> Iterator[Line]:
    text = read_text(clone.files, path)
    fetched = re.findall(r'/enforcer" fetch -q --depth=1 (\S+) ([\w./+-]+)', text)
    sources = [*re.findall(_USES, text), *(f"{url}@{revision}" for url, revision in fetched)]
    if not sources:
        yield Line(_SUBJECT, "ok", f"{path} runs Enforcer")
    for source in sources:
        place, _, revision = source.rpartition("@")
        if UNKNOWN_OWNER in source:
            yield Line(_SUBJECT, "broken", "it does not say where to fetch Enforcer from", _NAME_IT)
        elif source.startswith("./") and not any((clone.root / source).glob("action.y*ml")):
            yield Line(_SUBJECT, "broken", f"{source} holds no action.yml", f"Correct `uses:` in {path}.")
        elif not source.startswith("./") and not (place and _is_fetchable(Source(place, revision))):
            remedy = f"In {path}, give a tag or the whole id of a commit."
            yield Line(_SUBJECT, "broken", f"{source} names no version that CI can fetch", remedy)
        else:
            yield Line(_SUBJECT, "ok", f"runs {source}")


def _is_fetchable(source: Source) -> bool:
    try:
        source.require_fetchable()
    except EnforcerError:
        return False
    return True
