"""The steps of a `browser` check."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from enforcer.runners.fields import Part, Text, or_text

ASSERTIONS = ("text", "url", "visible", "focused", "absent")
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


Element = Annotated[Target, or_text(Target, "text")]


class Step(Part):
    """Exactly one action or assertion."""

    open: Text | None = Field(None, description="A URL, or a path on the configured server.")
    click: Element | None = None
    fill: Fill | None = None
    press: Annotated[Press, or_text(Press, "key")] | None = None
    screenshot: Text | None = Field(None, description="Keep a picture of this moment under that name.")
    text: Annotated[Shows, or_text(Shows, "contains")] | None = None
    url: Text | None = Field(None, description="The page's URL or path. * stands for any text.")
    visible: Element | None = None
    focused: Element | None = None
    absent: Element | None = None

    @property
    def verb(self) -> str:
        return self.require_one_of(*type(self).model_fields)

    @model_validator(mode="after")
    def _one_verb(self) -> Self:
        self.require_one_of(*type(self).model_fields)
        return self
