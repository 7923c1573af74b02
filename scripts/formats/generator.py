"""How models become schemas."""

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from enforcer.core.catalogue import RULES
from enforcer.core.config import Config


class Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        # pydantic 2.10 leaves undefined a model that only a `json_schema_input_type` refers to.
        self.generate_inner(schema["schema"])
        return super().function_before_schema(schema)

    def dataclass_schema(self, schema: core_schema.DataclassSchema) -> JsonSchemaValue:
        generated = super().dataclass_schema(schema)
        if schema["cls"] is Config:
            # Naming the rules lets an editor complete them and catch a mistyped one.
            rules = generated["properties"]["rules"]
            rules["properties"] = {
                name: {**rules["additionalProperties"], "description": rule.summary, "default": rule.severity}
                for name, rule in RULES.items()
            }
            rules["additionalProperties"] = False
        return generated
