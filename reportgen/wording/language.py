"""Whole sentences with named fields, lists and dates, in the report's language."""

from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from reportgen.frozen import frozen
from reportgen.messages import ENGLISH
from reportgen.wording.catalogue import Catalogue, catalogue_of
from reportgen.wording.grammar import Grammar, grammar_of
from reportgen.wording.nouns import Nouns
from reportgen.wording.numbers import DASH, Numbers
from reportgen.wording.text import capital, clean, shorten

if TYPE_CHECKING:
    from reportgen.sources.banding.spans import Span


class _Field(NamedTuple):
    value: Any
    grammar: Grammar
    is_capital: bool

    def __format__(self, spec: str) -> str:
        """`{cases:dat}` is a form of the field, and `{cases:los/las}` a word that agrees with it."""
        text = self.value if isinstance(self.value, str) else str(self.value)
        if "/" in spec or "|" in spec:
            text = self.grammar.agreeing(text, spec)
        elif spec in self.grammar.forms:
            text = self.grammar.inflect(text, spec)
        elif spec:
            text = format(self.value, spec)
        return capital(text) if self.is_capital else text


@frozen
class _Fields:
    given: dict[str, Any]
    language: "Language"
    keeps_unknown: bool = False

    def __getitem__(self, name: str) -> _Field:
        key = name.lower()
        if key in self.given:
            value = self.given[key]
        elif key == "model" and self.language.subject is not None:
            value = self.language.subject
        elif self.keeps_unknown and not hasattr(self.language.nouns, key):
            value = f"{{{name}}}"
        else:
            value = getattr(self.language.nouns, key)
        return _Field(value, self.language.grammar, key != name)


@frozen
class Language(Numbers):
    """A message may use the reader's nouns unasked, as `{cases}` or `{positive}`, and `{Field}` starts a
    sentence. A field holds a figure, a name or a noun phrase, and never a clause.
    """

    language: str = ENGLISH
    subject: str | None = None  # What a message gets for `{model}` unasked.

    @classmethod
    def named(cls, language: str, number_format: str | None = None, **fields: Any) -> Self:
        """With the language's own separators, unless a pattern such as `1.234,5` gives others."""
        if language != ENGLISH:
            from babel import Locale, numbers

            locale = Locale.parse(language)
            fields["percent_sign"] = locale.percent_formats[None].suffix[0]
            if not number_format:
                fields["currency_follows"] = "¤" in locale.currency_formats["standard"].suffix[0]
                number_format = numbers.format_decimal(1234.5, "#,##0.0", locale)
        marks = (number_format or "1,234.5").translate(str.maketrans(" \u202f'", "\u00a0\u00a0’"))
        return cls(marks[1], marks[5], language=language, **fields)

    @property
    def locale(self) -> str:
        return "en_GB" if self.language == ENGLISH else self.language

    @property
    def tag(self) -> str:
        """For a `lang` attribute."""
        return self.language.replace("_", "-")

    @property
    def catalogue(self) -> Catalogue:
        return catalogue_of(self.language)

    @property
    def grammar(self) -> Grammar:
        return grammar_of(self.language)

    @property
    def nouns(self) -> Nouns:
        raise NotImplementedError

    def say(self, message: str, /, **fields: Any) -> str:
        return self.catalogue.gettext(message).format_map(_Fields(fields, self)) if message else ""

    def unfilled(self, message: str) -> str:
        """With the reader's nouns in place, and the other fields left for a script."""
        return self.catalogue.gettext(message).format_map(_Fields({}, self, keeps_unknown=True))

    def say_n(self, one: str, many: str, number: float, /, **fields: Any) -> str:
        """The singular or the plural, by `number`, which the message has as `{n}`."""
        message = self.catalogue.ngettext(one, many, round(number) if number >= 0.95 else 0)
        return message.format_map(_Fields({"n": self.count(number)} | fields, self))

    def sentence(self, headline: str) -> str:
        return self.say("{headline}.", headline=headline)

    def captioned(self, caption: str, text: str) -> str:
        return self.say("{caption}: {text}", caption=caption, text=text)

    def parted(self, items: Iterable[str]) -> str:
        """`a; b`, with the language's own spacing."""
        first, *rest = items
        return self.say("{first}; {rest}", first=first, rest=self.parted(rest)) if rest else first

    def quoted(self, text: str) -> str:
        return self.say("“{text}”", text=text)

    def label(self, label: str) -> str:
        """A class, in quotes."""
        return self.quoted(shorten(clean(label), 28))

    def in_100(self, value: float | None) -> str:
        """`67 in 100`, `24 in 1,000`."""
        return DASH if value is None else self.in_100s(value)[0]

    def in_100s(self, *values: float) -> list[str]:
        """Shares that stand side by side, all out of the same number."""
        parts, whole = self.out_of(*values)
        return [self.say("{part} in {whole}", part=part, whole=whole) for part in parts]

    def stretch(self, span: "Span") -> str:
        """A band of a measurement: `25 to 39`, `under 2.5`."""
        return span.worded(self.say, self.number)

    def listed(self, items: Iterable[str], most: int | None = None) -> str:
        """`a, b and c`; past `most` items, `a, b and 7 more`."""
        items = list(items)
        if most is not None and len(items) > most:
            items = [*items[:most], self.say("{n} more", n=self.count(len(items) - most))]
        if len(items) < 2:
            return "".join(items)
        text = self.say("{others} and {last}", others=", ".join(items[:-1]), last=items[-1])
        return self.grammar.inflect(text, "list")

    def day(self, day: date, skeleton: str = "yMMMMd") -> str:
        """`2 March 2026`, or the parts that a CLDR skeleton names."""
        from babel.dates import format_skeleton

        return self.grammar.inflect(format_skeleton(skeleton, day, locale=self.locale), "date")
