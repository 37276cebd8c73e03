"""What can be checked of a translation without knowing its language."""

import dataclasses
import re
from string import Formatter

from reportgen.wording.catalogue import as_forms
from reportgen.wording.nouns import Nouns

NOUNS = {field.name for field in dataclasses.fields(Nouns)}


def _fields(text):
    """Each field's name and spec. A noun's singular and plural count as one."""
    found = [(name.lower(), spec) for _, name, spec, _ in Formatter().parse(text) if name is not None]
    return [(name.removesuffix("s") if name in NOUNS else name, spec) for name, spec in found]


def _is_choice(spec):
    return "/" in spec or "|" in spec


def faults(english, translated, forms):
    """What is wrong with an entry's translation. `forms` are those that the language's grammar has."""
    sources, texts = as_forms(english), as_forms(translated)
    if not all(texts):
        return ["no translation"]
    known = {name for source in sources for name, _ in _fields(source)}
    found = []
    for place, text in enumerate(texts):
        source = sources[min(place, len(sources) - 1)]
        try:
            fields = _fields(text)
        except ValueError as error:
            return [str(error)]
        printed = {name for name, spec in fields if not _is_choice(spec)}
        found += [f"lacks {{{name}}}" for name, _ in _fields(source) if name not in printed]
        found += [f"there is no {{{name}}}" for name, _ in fields if name not in known | NOUNS | {"n"}]
        found += ["there is no {n}" for name, _ in fields if name == "n" not in known and len(sources) == 1]
        found += [
            f"no form {spec!r}" for _, spec in fields if spec and not _is_choice(spec) and spec not in forms
        ]
        digits = set(re.findall(r"\d", source)) - set(re.findall(r"\d", text))
        found += [f"lacks the figure {digit}" for digit in sorted(digits)]
    return found
