"""The base of the JSON formats that Enforcer itself stores. Imported late: pydantic is slow to load."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from enforcer.core.documents.encoding import decode
from enforcer.core.errors import DocumentError


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def load(cls, content: bytes) -> Self:
        try:
            return cls.model_validate_json(decode(content).text)
        except ValidationError as error:
            problems = {".".join(map(str, problem["loc"])): problem["msg"] for problem in error.errors()}
            if "version" in problems:
                raise DocumentError("it has a version that this Enforcer does not know; upgrade") from error
            where, message = next(iter(problems.items()))
            raise DocumentError(f"{where}: {message}" if where else message) from error

    def dump(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"
