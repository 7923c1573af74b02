"""What the parts of a `verify` object share."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

Text = Annotated[str, StringConstraints(pattern=r"\S")]


class Part(BaseModel):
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


class TextExpectations(Part):
    contains: Texts = Field([], description="Text that must appear. Any run of whitespace matches any other.")
    absent: Texts = Field([], description="Text that must not appear.")
    ignore_case: bool = False
