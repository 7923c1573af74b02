"""The JSON Schemas that Enforcer publishes. scripts/generate.py writes them to schemas/."""

from typing import Any

from pydantic import TypeAdapter

from enforcer.amendments.format import Amendment, Rejection, Request
from enforcer.core.config import Config
from enforcer.evidence.receipts import Receipt
from enforcer.traces.format import TraceDocument
from scripts.formats.contracts import FeatureList, Isc
from scripts.formats.generator import Generator
from scripts.formats.report import Failure, Report, Task

# schemas/NAME.schema.json comes from this model.
MODELS = {
    "amendment": Amendment,
    "config": Config,
    "error": Failure,
    "feature-list": FeatureList,
    "isc": Isc,
    "next": Task,
    "receipt": Receipt,
    "rejection": Rejection,
    "report": Report,
    "request": Request,
    "trace": TraceDocument,
}


def schema(name: str) -> dict[str, Any]:
    generated = TypeAdapter(MODELS[name]).json_schema(schema_generator=Generator)
    return {"$schema": Generator.schema_dialect, **generated, "title": f"Enforcer {name}"}
