"""Schemas for editors. Enforcer's readers take more than these describe, and `check` does not use them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, RootModel

from enforcer.runners.spec import VerifySpec

Id = str | int
_VERIFY = "The check that `enforcer verify` runs, and the files that it locks."
_EVIDENCE = "Paths of artifacts, from the repository root or from this file."


class Open(BaseModel):
    # Teams add fields of their own.
    model_config = ConfigDict(extra="allow")


class Feature(Open):
    """One thing that must work. Its text and steps are locked from the first commit that holds it."""

    model_config = ConfigDict(
        json_schema_extra={
            "anyOf": [
                {"required": [name]}
                for name in ("description", "title", "name", "feature", "feature_name", "goal", "claim")
            ]
        }
    )

    id: Id | None = None
    category: str | None = None
    title: str | None = None
    description: str | None = None
    steps: list[str | dict[str, Any]] | str | None = None
    acceptance_criteria: list[str | dict[str, Any]] | str | None = Field(None, alias="acceptanceCriteria")
    depends_on: list[Id] | Id | None = Field(None, description="Ids that must pass first.")
    passes: bool | int | str | None = Field(None, description="Turning this on needs evidence.")
    status: str | bool | None = Field(None, description="In place of `passes`: done, pending, and so on.")
    verify: VerifySpec | str | None = Field(None, description=_VERIFY)
    evidence: str | list[Any] | dict[str, Any] | None = Field(None, description=_EVIDENCE)
    notes: str | list[Any] | None = Field(None, description="Free to change.")


class Listing(Open):
    schema_url: str | None = Field(None, alias="$schema")
    draft: bool = Field(False, description="A draft may be edited freely, and nothing in it may pass.")


class Features(Listing):
    features: list[Feature]


class Tests(Listing):
    tests: list[Feature]


class UserStories(Listing):
    """A Ralph list."""

    branch_name: str | None = Field(None, alias="branchName")
    user_stories: list[Feature] = Field(alias="userStories")


class FeatureList(RootModel[Features | UserStories | Tests | list[Feature]]):
    """A feature list or Ralph's prd.json."""


class Criterion(Open):
    """One atomic, falsifiable claim."""

    id: str = Field(pattern=r"^ISC-\S+$")
    claim: str | None = None
    verification: str | list[str] | None = Field(None, description="How to tell that the claim holds.")
    polarity: Literal["positive", "negative"] = Field(
        "positive", description="A negative criterion names something that must not happen."
    )
    depends_on: list[str] = Field([], description="Ids that must pass first.")
    status: Literal["unverified", "pass", "fail", "skipped"] = Field(
        "unverified", description="A pass needs evidence, and a skip needs an amendment."
    )
    verify: VerifySpec | str | None = Field(None, description=_VERIFY)
    evidence: str | list[Any] | dict[str, Any] | None = Field(None, description=_EVIDENCE)


_FILLED = {"type": ["string", "array"], "minLength": 1, "minItems": 1}
_COMPLETE: dict[str, Any] = {
    "required": ["claim", "verification"],
    "properties": {"claim": _FILLED, "verification": _FILLED},
}


class Isc(Listing):
    """A structured ISC file. Outside a draft, every criterion needs a claim and a verification."""

    model_config = ConfigDict(
        json_schema_extra={
            "if": {"required": ["draft"], "properties": {"draft": {"const": True}}},
            "else": {"properties": {"criteria": {"items": _COMPLETE}}},
        }
    )

    request: str | None = Field(None, description="The request, verbatim. Locked once committed.")
    criteria: list[Criterion]
