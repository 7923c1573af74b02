"""TypeScript, which is read as JavaScript is."""

import tree_sitter_typescript

from enforcer.source.grammars.javascript import JAVASCRIPT

TYPESCRIPT = JAVASCRIPT._replace(load=tree_sitter_typescript.language_typescript)
TSX = JAVASCRIPT._replace(load=tree_sitter_typescript.language_tsx)
