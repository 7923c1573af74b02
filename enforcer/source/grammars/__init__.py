"""One module a language. Each gives a `Grammar`, which `languages.LANGUAGES` names."""
