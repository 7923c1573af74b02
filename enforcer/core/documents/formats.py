"""Choosing the parser by a file's name."""

from enforcer.core.documents.document import Document
from enforcer.core.documents.json_document import JsonDocument
from enforcer.core.errors import DocumentError


def parse(path: str, text: str, several: bool = False) -> Document:
    """`several` allows a YAML file to hold more than one document, as a contract may."""
    if text.lstrip().startswith("```"):
        raise DocumentError("the file is wrapped in a Markdown code fence; remove the ``` lines")
    if path.lower().endswith((".yaml", ".yml")):
        from enforcer.core.documents.yaml_document import YamlDocument

        return YamlDocument(text, several)
    return JsonDocument(text)
