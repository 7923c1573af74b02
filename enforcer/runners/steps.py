"""The steps of a `browser` check."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from enforcer.runners.fields import Part, Text, Texts, or_text

ASSERTIONS = (
    *("text", "url", "visible", "focused", "absent"),
    *("count", "checked", "unchecked", "value", "style", "download"),
)
# These set the browser up, so they may come before the first page.
SETTINGS = ("viewport", "color_scheme")
_WAYS = ("role", "label", "text", "selector")


class Target(Part):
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


class Viewport(Part):
    width: int = Field(ge=100, le=8000)
    height: int = Field(720, ge=100, le=8000)


Element = Annotated[Target, or_text(Target, "text")]


class Drag(Part):
    source: Element = Field(alias="from")
    to: Element


class Step(Part):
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


def require_a_check(steps: list[Step]) -> None:
    """Steps that look at no page, or assert nothing about it, could never fail."""
    if next((step.verb for step in steps if step.verb not in SETTINGS), None) != "open":
        raise ValueError("the first browser step must be `open`, after any `viewport` or `color_scheme`")
    if not any(step.verb in ASSERTIONS for step in steps):
        raise ValueError(f"the browser steps need an assertion: {', '.join(ASSERTIONS)}")


# Where to look for the key that a mistyped one meant.
PARTS = (Step, Fill, Press, Upload, Count, Style, Viewport, Drag)
