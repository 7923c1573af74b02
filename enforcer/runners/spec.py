"""The form of a criterion's `verify` field. Imported late, because pydantic is slow to load."""

from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, JsonValue, ValidationError, model_validator

from enforcer.core.errors import DocumentError
from enforcer.runners.fields import Part, Text, TextExpectations, Texts, or_single, or_text
from enforcer.runners.steps import PARTS, Step, require_a_check

RUNNERS = ("run", "tests", "http", "file", "unchanged", "browser")


class Run(TextExpectations):
    """A shell command, run at the repository's root."""

    command: Text
    exit: int = Field(0, ge=0, description="The exit code that means success.")
    server: bool = Field(False, description="Start the configured app server first.")


class Request(TextExpectations):
    """An HTTP request, and what its response must be."""

    url: Text = Field(description="A URL, or a path on the configured server.")
    method: str = Field("GET", pattern="^[A-Za-z]+$")
    headers: dict[str, str] = Field({})
    body: JsonValue = Field(None, description="Text is sent as it is, anything else as JSON.")
    status: int | None = Field(None, ge=100, le=599, description="By default, any from 200 to 299.")
    expected_json: JsonValue = Field(None, alias="json", description="The response may have further keys.")


class Files(TextExpectations):
    """Files that must exist, or not, and what they must hold."""

    path: Texts = Field(min_length=1, description="Files, folders or globs, from the repository's root.")
    exists: bool = True

    @model_validator(mode="after")
    def _readable(self) -> Self:
        if not self.exists and (self.contains or self.absent):
            raise ValueError("a file that must not exist has no text to check")
        return self


class Unchanged(Part):
    """What the work must have left alone."""

    paths: Texts = Field([], description="None of these may change.")
    only: Texts | None = Field(None, description="Nothing but these may change.")
    dependencies: bool = Field(False, description="No manifest may gain a dependency.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.paths or self.dependencies) and self.only is None:
            raise ValueError("needs `paths`, `only` or `dependencies`")
        return self


_Request = Annotated[Request, or_text(Request, "url")]
_Files = Annotated[Files, or_text(Files, "path")]


class VerifySpec(Part):
    """How a criterion is checked: exactly one runner, with optional `locks` and `timeout`."""

    model_config = ConfigDict(json_schema_extra={"oneOf": [{"required": [name]} for name in RUNNERS]})

    run: Annotated[Run, or_text(Run, "command")] | None = None
    tests: Annotated[Texts, Field(min_length=1)] | None = Field(
        None, description="Tests of `[verify] suite`, each as PATH::NAME, a file or a name."
    )
    http: Annotated[list[_Request], Field(min_length=1), or_single(_Request)] | None = None
    file: Annotated[list[_Files], Field(min_length=1), or_single(_Files)] | None = None
    unchanged: Annotated[Unchanged, or_text(Unchanged, "paths")] | None = None
    browser: Annotated[list[Step], Field(min_length=1)] | None = None
    locks: Texts = Field([], description="Files that the check relies on. Default: the tests that it names.")
    timeout: float | None = Field(None, gt=0, le=86_400, description="Seconds. Default: `[verify] timeout`.")

    @property
    def runner(self) -> str:
        return self.require_one_of(*RUNNERS)

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        self.require_one_of(*RUNNERS)
        if self.browser:
            require_a_check(self.browser)
        return self


def parse_spec(data: Any) -> VerifySpec:
    """Raises DocumentError, whose `problem` names the key."""
    try:
        return VerifySpec.model_validate(data)
    except ValidationError as error:
        # A mistyped key also makes the right one missing; the typo is the cause.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        keys = [str(part + 1) if isinstance(part, int) else part for part in problem["loc"]]
        if problem["type"] == "extra_forbidden":
            message = f"unknown key `{keys[-1]}`{_suggestion(keys.pop(), nested=bool(keys))}"
        elif problem["type"] == "model_type":
            message = (
                "should be an object" if not keys or keys[-1].isdigit() else "should be text or an object"
            )
        elif problem["type"] == "string_pattern_mismatch" and not str(problem["input"]).strip():
            message = "is empty"
        else:
            message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise DocumentError(f"{'.'.join(['verify', *keys])}: {message}") from error


def _suggestion(key: str, nested: bool) -> str:
    if not nested:
        return f" (the keys are {', '.join(VerifySpec.model_fields)})"
    models: tuple[type[Part], ...] = (Run, Request, Files, Unchanged, *PARTS)
    known = {field.alias or name for model in models for name, field in model.model_fields.items()}
    close = get_close_matches(key, known - {key}, n=1)
    return f" (did you mean `{close[0]}`?)" if close else ""
