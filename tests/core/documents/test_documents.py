import json

import pytest

from enforcer.core import limits
from enforcer.core.documents.encoding import decode
from enforcer.core.documents.formats import parse
from enforcer.core.errors import DocumentError


def refusal(path, text):
    with pytest.raises(DocumentError) as caught:
        parse(path, text)
    return caught.value


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_every_encoding_reads_the_same_and_is_written_back(codec):
    content = '{"a": "登录 é"}\r\n'.encode(codec)
    decoded = decode(content)
    assert decoded.text == '{"a": "登录 é"}\r\n'
    assert decoded.encode(decoded.text) == content


def test_an_unknown_encoding_is_named_with_its_place():
    with pytest.raises(DocumentError, match=r"0xe9.*save the file as UTF-8.*line 2, column 4"):
        decode("[\n caé]".encode("latin-1"))


def test_an_oversized_file_is_refused():
    with pytest.raises(DocumentError, match="over the limit of 64 MB"):
        decode(b" " * (limits.CONTRACT_BYTES + 1))


def test_json_may_have_comments_trailing_commas_and_tabs():
    text = '// top\n{"a": [1, /* two */ 2,],\n\t"url": "http://x/*y*/,]", "b": "c\td", // end\n}'
    document = parse("f.json", text)
    assert document.data == {"a": [1, 2], "url": "http://x/*y*/,]", "b": "c d"}
    assert document.line(("url",)) == 3


@pytest.mark.parametrize(
    ("text", "words", "line", "column"),
    [
        ("", "empty", 1, 1),
        ('{"a": [\n {"b": 1}', "truncated", 2, 10),
        ('[{"a": "cut', "truncated", 1, 8),
        ('[\n{"a": 1}\n{"a": 2}]', "expected ','", 3, 1),
        ('[{"x": {"a": 1,\n "a": 2}}]', '"a" appears twice', 2, 2),
        ('{"a": 1, "\\u0061": 2}', '"a" appears twice', 1, 10),
        ("[]\n[]", "more text", 2, 1),
        ("[\n<<<<<<< HEAD\n]", "conflict marker", 2, 1),
        ("{“a”: 1}", "plain", 1, 2),
        pytest.param("[" * 500_000, "nested", 1, 1, id="deep"),
        pytest.param("[" + "1" * 5000 + "]", "digits", 1, 1, id="long number"),
    ],
)
def test_bad_json_is_refused_at_its_place(text, words, line, column):
    error = refusal("f.json", text)
    assert words in error.problem
    assert (error.line, error.column) == (line, column)


def test_yaml_anchors_and_merges_are_expanded():
    text = "base: &b {passes: false, n: 1}\nlist:\n- <<: *b\n  n: 2\n- *b\n"
    document = parse("f.yaml", text)
    assert document.data["list"] == [{"passes": False, "n": 2}, {"passes": False, "n": 1}]
    assert [document.line(("list", index)) for index in (0, 1)] == [3, 5]


def test_yaml_keeps_ids_as_typed():
    assert parse("f.yml", "[007, 1.10, 12, no, 2026-01-01]").data == ["007", "1.10", 12, "no", "2026-01-01"]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# nothing\n", "empty"),
        ("a: 1\na: 2\n", "appears twice"),
        ("a:\n\t- 1\n", "tabs"),
        ("a: 1\n---\nb: 2\n", "second YAML document"),
        ("a: &x [*x]\n", "no finished anchor"),
        ("a: \x01\n", "no such character"),
        (BOMB, "aliases expand"),
        (json.dumps([[[]]]).replace("[]", "[" * 200 + "]" * 200), "nested"),
    ],
)
def test_bad_yaml_is_refused(text, words):
    assert words in refusal("f.yaml", text).problem


@pytest.mark.parametrize("path", ["a.json", "a.yaml"])
def test_a_file_pasted_with_its_code_fence_is_told_so(path):
    assert "code fence" in refusal(path, "```json\n[]\n```\n").problem
