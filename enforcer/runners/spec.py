"""The form of a criterion's `verify` field. Imported late, because pydantic is slow to load."""

from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    StringConstraints,
    ValidationError,
    model_validator,
)

from enforcer.core.documents.validation import first_invalid
from enforcer.core.errors import DocumentError
from enforcer.core.text import normalise, quoted
from enforcer.runners.model import Observation

Text = Annotated[str, StringConstraints(pattern=r"\S")]

ASSERTIONS = (
    *("text", "url", "visible", "focused", "absent"),
    *("count", "checked", "unchecked", "value", "style", "download"),
)
# These set the browser up, so they may come before the first page.
SETTINGS = ("viewport", "color_scheme")
_WAYS = ("role", "label", "text", "selector")

RUNNERS = ("run", "tests", "http", "file", "unchanged", "browser")


class SpecPart(BaseModel):
    # An ignored key would be an expectation that is never checked.
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)

    def require_one_of(self, *names: str) -> str:
        given = [name for name in names if getattr(self, name) is not None]
        if len(given) != 1:
            found = f"; it has {' and '.join(given)}" if given else ""
            raise ValueError(f"needs exactly one of {', '.join(names)}{found}")
        return given[0]


def or_text(model: Any, key: str) -> BeforeValidator:
    """Lets plain text stand for an object that has only that key."""
    return BeforeValidator(
        lambda value: {key: value} if isinstance(value, str) else value, json_schema_input_type=Text | model
    )


def or_single(item: Any) -> BeforeValidator:
    """Lets one item stand for a list of one."""
    return BeforeValidator(
        lambda value: value if isinstance(value, list) else [value], json_schema_input_type=item | list[item]
    )


Texts = Annotated[list[Text], or_single(Text)]


class TextExpectations(SpecPart):
    contains: Texts = Field([], description="Text that must appear. Any run of whitespace matches any other.")
    absent: Texts = Field([], description="Text that must not appear.")
    ignore_case: bool = False


class Target(SpecPart):
    """An element, found as a person would find it."""

    role: Text | None = Field(None, description="An ARIA role, such as button, link, heading or textbox.")
    name: Text | None = Field(None, description="With `role`: the whole accessible name.")
    label: Text | None = Field(None, description="The whole text of its label.")
    text: Text | None = Field(None, description="Text that it shows.")
    selector: Text | None = Field(None, description="A CSS selector.")

    @property
    def is_given(self) -> bool:
        return any(getattr(self, way) is not None for way in (*_WAYS, "name"))

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.name is not None and self.role is None:
            raise ValueError("`name` needs a `role`")
        # Keys and text can also be meant for the page as a whole.
        if self.is_given or not isinstance(self, Press | Shows):
            self.require_one_of(*_WAYS)
        return self


class Fill(Target):
    value: str


class Press(Target):
    key: Text = Field(description="Such as Enter, Tab or Control+A.")


class Shows(Target):
    contains: Text


class Select(Target):
    value: Texts = Field(min_length=1, description="The text or value of each option to choose.")


class Upload(Target):
    """A file input, which may be hidden, or an element that opens the file chooser."""

    file: Texts = Field(min_length=1, description="Paths from the repository's root.")


class Download(Target):
    """An element whose click must start a download."""

    file: Text | None = Field(None, description="The file's name. * stands for any text.")
    contains: Texts = Field([], description="Text that the file must hold.")


class Count(Target):
    equals: int = Field(ge=0, description="How many such elements are visible.")


class Style(Target):
    css: dict[Text, str] = Field(min_length=1, description="Computed values, such as color: rgb(0, 0, 0).")


class Viewport(SpecPart):
    width: int = Field(ge=100, le=8000)
    height: int = Field(720, ge=100, le=8000)


Element = Annotated[Target, or_text(Target, "text")]


class Drag(SpecPart):
    source: Element = Field(alias="from")
    to: Element


class BrowserStep(SpecPart):
    """Exactly one action or assertion."""

    open: Text | None = Field(None, description="A URL, or a path on the configured server.")
    click: Element | None = None
    double_click: Element | None = None
    hover: Element | None = None
    fill: Fill | None = None
    select: Select | None = None
    check: Element | None = None
    uncheck: Element | None = None
    drag: Drag | None = None
    upload: Upload | None = None
    reload: Literal[True] | None = None
    viewport: Viewport | None = None
    color_scheme: Literal["light", "dark"] | None = None
    press: Annotated[Press, or_text(Press, "key")] | None = None
    screenshot: Text | None = Field(None, description="Keep a picture of this moment under that name.")
    text: Annotated[Shows, or_text(Shows, "contains")] | None = None
    url: Text | None = Field(None, description="The page's URL or path. * stands for any text.")
    visible: Element | None = None
    focused: Element | None = None
    absent: Element | None = None
    count: Count | None = None
    checked: Element | None = None
    unchecked: Element | None = None
    value: Fill | None = None
    style: Style | None = None
    download: Annotated[Download, or_text(Download, "text")] | None = None

    @property
    def as_written(self) -> dict[str, object]:
        return self.model_dump(by_alias=True, exclude_defaults=True)

    @property
    def verb(self) -> str:
        return self.require_one_of(*type(self).model_fields)

    @model_validator(mode="after")
    def _one_verb(self) -> Self:
        self.require_one_of(*type(self).model_fields)
        return self


def require_a_check(steps: list[BrowserStep]) -> None:
    """Steps that look at no page, or assert nothing about it, could never fail."""
    if next((step.verb for step in steps if step.verb not in SETTINGS), None) != "open":
        raise ValueError("the first browser step must be `open`, after any `viewport` or `color_scheme`")
    if not any(step.verb in ASSERTIONS for step in steps):
        raise ValueError(f"the browser steps need an assertion: {', '.join(ASSERTIONS)}")


# Where to look for the key that a mistyped one meant.
PARTS = (BrowserStep, Fill, Press, Upload, Count, Style, Viewport, Drag)


# The form of a criterion's `verify` field. Imported late, because pydantic is slow to load.


class CommandSpec(TextExpectations):
    """A shell command, run at the repository's root."""

    command: Text
    exit: int = Field(0, ge=0, description="The exit code that means success.")
    server: bool = Field(False, description="Start the configured app server first.")


class HttpSpec(TextExpectations):
    """An HTTP request, and what its response must be."""

    url: Text = Field(description="A URL, or a path on the configured server.")
    method: str = Field("GET", pattern="^[A-Za-z]+$")
    headers: dict[str, str] = Field({})
    body: JsonValue = Field(None, description="Text is sent as it is, anything else as JSON.")
    status: int | None = Field(None, ge=100, le=599, description="By default, any from 200 to 299.")
    expected_json: JsonValue = Field(None, alias="json", description="The response may have further keys.")


class FileSpec(TextExpectations):
    """Files that must exist, or not, and what they must hold."""

    path: Texts = Field(min_length=1, description="Files, folders or globs, from the repository's root.")
    exists: bool = True

    @model_validator(mode="after")
    def _readable(self) -> Self:
        if not self.exists and (self.contains or self.absent):
            raise ValueError("a file that must not exist has no text to check")
        return self


class UnchangedSpec(SpecPart):
    """What the work must have left alone."""

    paths: Texts = Field([], description="None of these may change.")
    only: Texts | None = Field(None, description="Nothing but these may change.")
    dependencies: bool = Field(False, description="No manifest may gain a dependency.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.paths or self.dependencies) and self.only is None:
            raise ValueError("needs `paths`, `only` or `dependencies`")
        return self


_Request = Annotated[HttpSpec, or_text(HttpSpec, "url")]
_Files = Annotated[FileSpec, or_text(FileSpec, "path")]


class VerifySpec(SpecPart):
    """How a criterion is checked: exactly one runner, with optional `locks` and `timeout`."""

    model_config = ConfigDict(json_schema_extra={"oneOf": [{"required": [name]} for name in RUNNERS]})

    run: Annotated[CommandSpec, or_text(CommandSpec, "command")] | None = None
    tests: Annotated[Texts, Field(min_length=1)] | None = Field(
        None, description="Tests of `[verify] suite`, each as PATH::NAME, a file or a name."
    )
    http: Annotated[list[_Request], Field(min_length=1), or_single(_Request)] | None = None
    file: Annotated[list[_Files], Field(min_length=1), or_single(_Files)] | None = None
    unchanged: Annotated[UnchangedSpec, or_text(UnchangedSpec, "paths")] | None = None
    browser: Annotated[list[BrowserStep], Field(min_length=1)] | None = None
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
        invalid = first_invalid(error)
        keys = [str(part + 1) if isinstance(part, int) else part for part in invalid.keys]
        message = invalid.words
        if invalid.is_unknown_key:
            message = f"unknown key `{keys[-1]}`{_suggestion(keys.pop(), nested=bool(keys))}"
        elif invalid.kind == "model_type" and keys and not keys[-1].isdigit():
            message = "should be text or an object"
        elif invalid.kind == "string_pattern_mismatch" and not str(invalid.given).strip():
            message = "is empty"
        raise DocumentError(f"{'.'.join(['verify', *keys])}: {message}") from error


def _suggestion(key: str, nested: bool) -> str:
    if not nested:
        return f" (the keys are {', '.join(VerifySpec.model_fields)})"
    models: tuple[type[SpecPart], ...] = (CommandSpec, HttpSpec, FileSpec, UnchangedSpec, *PARTS)
    known = {field.alias or name for model in models for name, field in model.model_fields.items()}
    close = get_close_matches(key, known - {key}, n=1)
    return f" (did you mean `{close[0]}`?)" if close else ""


def has_text(haystack: str, needle: str, ignore_case: bool) -> bool:
    """A name is still there when a line break falls in the middle of it."""
    haystack, needle = normalise(haystack), normalise(needle)
    return needle.casefold() in haystack.casefold() if ignore_case else needle in haystack


def observe_text(subject: str, text: str, expected: TextExpectations) -> list[Observation]:
    observations = []
    for needles, wanted in ((expected.contains, True), (expected.absent, False)):
        for needle in needles:
            found = has_text(text, needle, expected.ignore_case)
            verb = "contains" if found else "does not contain"
            observations.append(Observation(found == wanted, f"{subject} {verb} {quoted(needle)}"))
    return observations
