import pytest

from enforcer.core.config import parse_config
from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError, EnforcerError

CLEAN = 'version = 1\n[rules]\nevidence-missing = "warning"\n[evidence]\nlevel = "recorded"\n'


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("warning", "Warning").replace("recorded", "RECORDED"),
        CLEAN.replace("warning", "warn"),
        CLEAN.replace("= 1", '= "1"'),
        CLEAN.replace("= 1", "= 1.0"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace("\n", "\u202f\r\n\xa0\xa0"),
        "# It's ours\n" + CLEAN.replace(" ", "\xa0"),
    ],
)
def test_a_configuration_as_people_type_it_means_the_same(text):
    assert parse_config(text.encode()) == parse_config(CLEAN.encode())


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_a_no_break_space_in_a_string_is_kept(quote):
    assert parse_config(f"verify.run\xa0= {quote}a\xa0b{quote}\xa0".encode()).verify.run == "a\xa0b"


@pytest.mark.parametrize(
    ("version", "remedy"), [("2", "Upgrade"), ('"2"', "Upgrade"), ('"0.1.0"', "not Enforcer's release")]
)
def test_only_a_later_version_asks_for_an_upgrade(version, remedy):
    with pytest.raises(EnforcerError) as caught:
        parse_config(f"version = {version}".encode())
    assert remedy in caught.value.remedy


@pytest.mark.parametrize(
    ("text", "cause", "remedy"),
    [
        ("[judge]\nurl = 'a'\nmodle = 'b'", "unknown setting judge.modle.", "Did you mean model?"),
        (
            "verify.suite = [{run = 'a', reprt = 'b'}]",
            "unknown setting verify.suite.reprt.",
            "Did you mean report?",
        ),
        ("[judge]\nurl = 'a'", "judge.model: is missing.", "Correct it"),
        ("contracts.include = 'a'", "contracts.include: should be a list.", "Correct it"),
        ("verify = 1", "verify: should be a table.", "Correct it"),
        ("verify.timeout = 0", "verify: timeout must be a number of seconds above 0.", "Correct it"),
    ],
)
def test_a_wrong_setting_is_named(text, cause, remedy):
    with pytest.raises(EnforcerError) as caught:
        parse_config(text.encode())
    assert caught.value.cause == f"enforcer.toml: {cause}" and caught.value.remedy.startswith(remedy)


@pytest.mark.parametrize(
    ("path", "text", "line", "column"),
    [
        ("f.yaml", "- id: a\n\xa0\xa0passes: false\n", 2, 1),
        ("f.yaml", "- id: a\n  passes:\xa0false\n  title: A\n", 2, 10),
        ("f.yaml", "- id: a\n-\xa0id: b\n", 2, 2),
        ("f.yaml", "features:\n\xa0\xa0- id: a\n", 2, 1),
        ("f.yaml", "a: 1\nb:\n\xa0\xa0c: 2\n", 3, 1),
        ("f.json", '{"a":\xa01}', 1, 6),
    ],
)
def test_a_no_break_space_that_breaks_a_list_is_named(path, text, line, column):
    with pytest.raises(DocumentError, match="no-break space") as caught:
        parse(path, text)
    assert (caught.value.line, caught.value.column) == (line, column)


def test_a_no_break_space_in_yaml_text_is_text():
    assert parse("f.yaml", "a: Prix\xa0:\xa05\nb: |\n  \xa0x\n").data == {
        "a": "Prix\xa0:\xa05",
        "b": "\xa0x\n",
    }
