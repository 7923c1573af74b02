"""Choosing the parser by a file's name."""

from enforcer.documents.document import Document
from enforcer.documents.json_document import JsonDocument


def parse(path: str, text: str) -> Document:
    if path.lower().endswith((".yaml", ".yml")):
        from enforcer.documents.yaml_document import YamlDocument

        return YamlDocument(text)
    return JsonDocument(text)
