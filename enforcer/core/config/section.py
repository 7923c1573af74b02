"""What every table of the configuration shares."""

from typing import ClassVar


class Section:
    # Ignoring a mistyped setting would silently leave a guard off.
    __pydantic_config__: ClassVar = {"extra": "forbid"}
