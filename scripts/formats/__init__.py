"""The JSON Schemas that Enforcer publishes. scripts/generate.py writes them to schemas/."""

from pkgutil import resolve_name
from typing import Any

# schemas/NAME.schema.json comes from this model.
MODELS = {
    "amendment": "enforcer.rules.amendments.format:Amendment",
    "config": "enforcer.core.config:Config",
    "feature-list": "scripts.formats.contracts:FeatureList",
    "isc": "scripts.formats.contracts:Isc",
    "next": "scripts.formats.report:Task",
    "receipt": "enforcer.rules.evidence.receipt_format:Receipt",
    "report": "scripts.formats.report:Report",
    "request": "enforcer.rules.amendments.format:Request",
    "trace": "enforcer.traces.format:TraceDocument",
}


def schema(name: str) -> dict[str, Any]:
    from pydantic import TypeAdapter

    from scripts.formats.generator import Generator

    generated = TypeAdapter(resolve_name(MODELS[name])).json_schema(schema_generator=Generator)
    return {"$schema": Generator.schema_dialect, **generated, "title": f"Enforcer {name}"}
