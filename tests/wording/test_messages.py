"""Every message is written whole, so that Babel finds it, and has the fields that it names."""

import ast
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Formatter

from jinja2 import nodes

from reportgen.document.writers.templating import environment
from reportgen.wording import Wording
from tests.snapshots.cases import evaluated

ROOT = Path(__file__).parents[2]
MESSAGES = {"say": 1, "say_n": 2, "N_": 1}  # How many of each function's arguments are messages.
DECLARED, BUILT = object(), object()  # Marked with N_ somewhere else; put together at run time.


@dataclass(frozen=True)
class Call:
    place: str
    function: str
    messages: list
    fields: set | None  # None where they aren't known until it runs.


def python_message(node):
    match node:
        case ast.Constant(value):
            return value
        case ast.IfExp(_, one, other) | ast.BoolOp(_, [one, other]):
            return DECLARED if python_message(one) is python_message(other) is DECLARED else BUILT
        case ast.JoinedStr() | ast.BinOp() | ast.Subscript(_, ast.Slice()):
            return BUILT
        case ast.Call(ast.Attribute(_, method)) if hasattr(str, method):
            return BUILT
    return DECLARED


def python_calls(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        match node:
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in MESSAGES:
                fields = {keyword.arg for keyword in node.keywords}
                fields |= {"model"} if path.parent.name == "findings" else set()  # The finding's own.
                messages = [python_message(argument) for argument in node.args[: MESSAGES[name]]]
                yield Call(f"{path}:{node.lineno}", name, messages, None if None in fields else fields)


def template_message(node):
    if isinstance(node, nodes.Const):
        return node.value
    return DECLARED if isinstance(node, nodes.Name | nodes.Getattr | nodes.Getitem) else BUILT


def template_calls(path):
    for node in environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.Call):
        name = getattr(node.node, "name", None) or getattr(node.node, "attr", None)
        if name in MESSAGES:
            fields = None if node.dyn_kwargs else {keyword.key for keyword in node.kwargs}
            messages = [template_message(argument) for argument in node.args[: MESSAGES[name]]]
            yield Call(f"{path}:{node.lineno}", name, messages, fields)


@cache
def calls():
    templates = [path for kind in ("html", "txt", "css") for path in ROOT.glob(f"templates/**/*.{kind}")]
    found = [call for path in ROOT.glob("reportgen/**/*.py") for call in python_calls(path)]
    return found + [call for path in templates for call in template_calls(path)]


def literals():
    return [(call, text) for call in calls() for text in call.messages if text and isinstance(text, str)]


def fields_of(message):
    return [field for _, field, _, _ in Formatter().parse(message) if field is not None]


def test_each_message_is_a_literal_or_was_declared_as_one():
    built = [call.place for call in calls() if BUILT in call.messages]
    built += [call.place for call in calls() if call.function == "N_" and DECLARED in call.messages]
    assert built == []


def test_extraction_finds_every_literal_in_code_and_templates(extracted):
    assert {"{low} to {high}", "Also failed", "{n} more checks failed."} <= extracted
    assert [f"{call.place}: {text}" for call, text in literals() if text not in extracted] == []


def test_each_field_is_a_plain_name(extracted):
    assert [text for text in extracted if not all(map(str.isidentifier, fields_of(text)))] == []


def test_each_field_is_given_or_is_one_of_the_readers_nouns():
    nouns = Wording.of(evaluated("one_model")).nouns
    missing = [
        f"{call.place}: {field}"
        for call, text in literals()
        if call.function != "N_" and call.fields is not None
        for field in map(str.lower, fields_of(text))
        if field not in call.fields and (call.function, field) != ("say_n", "n") and not hasattr(nouns, field)
    ]
    assert missing == []
