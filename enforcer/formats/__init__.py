"""The JSON Schemas that Enforcer publishes. scripts/generate.py writes them to schemas/."""

from pkgutil import resolve_name
from typing import Any

# schemas/NAME.schema.json comes from this model.
MODELS = {
    "amendment": "enforcer.amendments.format:Amendment",
    "config": "enforcer.config:Config",
    "feature-list": "enforcer.formats.contracts:FeatureList",
    "isc": "enforcer.formats.contracts:Isc",
    "next": "enforcer.formats.report:Task",
    "receipt": "enforcer.evidence.receipt_format:Receipt",
    "report": "enforcer.formats.report:Report",
    "request": "enforcer.amendments.format:Request",
    "trace": "enforcer.traces.format:TraceDocument",
}


def schema(name: str) -> dict[str, Any]:
    from pydantic import TypeAdapter

    from enforcer.formats.generator import Generator

    generated = TypeAdapter(resolve_name(MODELS[name])).json_schema(schema_generator=Generator)
    return {"$schema": Generator.schema_dialect, **generated, "title": f"Enforcer {name}"}
