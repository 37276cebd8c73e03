"""How the document reads and looks."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from reportgen.errors import suggestion
from reportgen.messages import ENGLISH, languages
from reportgen.settings.base import Group, Location, Many, Table, beside_job, flag

TEMPLATES = ("standard", "brief", "validation")
FONT_FILES = (".ttf", ".otf")

# In their default order. Each is declared in `document/sections/`.
SECTIONS = (
    *("summary", "commentary", "findings", "top", "limit", "decisions", "classes", "ranking", "costs"),
    *("models", "held_out", "segments", "blind_spots", "fairness", "calibration", "trends", "pending"),
    *("methods", "glossary"),
)


def _colour(value: str) -> str:
    if not re.fullmatch(r"#(?:[0-9a-fA-F]{3}){1,2}", value):
        raise ValueError("write it as a hex colour, such as #0b6bb5")
    return value.lower() if len(value) == 7 else "#" + "".join(digit * 2 for digit in value[1:].lower())


def _template(value: Any, info: ValidationInfo) -> Any:
    return value if value in TEMPLATES else beside_job(value, info)


def _font(value: Any, info: ValidationInfo) -> Any:
    if str(value).lower().endswith(FONT_FILES):
        return beside_job(value, info)
    if not re.fullmatch(r"\w[\w .-]*", str(value)):
        raise ValueError("give an installed font's family name, or a .ttf or .otf file")
    return value


def _sections(value: Any) -> Any:
    listed = value if isinstance(value, list | tuple) else [value]
    names = [name.strip() for item in listed for name in str(item).split(",")]
    for name in names:
        if name not in SECTIONS:
            raise ValueError(f"there is no section {name!r}. {suggestion(name, SECTIONS)}")
    return tuple(dict.fromkeys(names))


def _paper(value: Any) -> Any:
    return value.capitalize() if isinstance(value, str) else value


def _language(value: str) -> str:
    known = {name.lower(): name for name in languages()}
    if (name := value.lower().replace("-", "_")) not in known:
        raise ValueError(f"the languages are {', '.join(known.values())}")
    return known[name]


LanguageName = Annotated[str, AfterValidator(_language)]
NumberFormat = Literal["1,234.5", "1.234,5", "1 234,5", "1 234.5", "1'234.5"]


class Words(Table):
    """The reader's own nouns."""

    cases: str | None = Field(None, description="What the rows are, such as customers.")
    positives: str | None = Field(None, description="The positive cases, such as churners.")
    negatives: str | None = Field(None, description="The other cases, such as stayers.")
    case: str | None = Field(None, description="The singular of cases, if it is irregular or not English.")
    positive: str | None = Field(
        None, description="The singular of positives, if it is irregular or not English."
    )
    negative: str | None = Field(
        None, description="The singular of negatives, if it is irregular or not English."
    )
    false_alarms: str | None = Field(None, description="Wrong flags, such as needless offers.")
    false_alarm: str | None = Field(None, description="The singular of false_alarms, likewise.")
    clusters: str | None = Field(None, description="What --cluster identifies, such as households.")
    cluster: str | None = Field(None, description="The singular of clusters, likewise.")


class Translation(Group):
    """The author's own text in one language. Each key stands in for the setting of its name."""

    title: str | None = Field(None, description="The report's title.")
    words: Words = Field(default_factory=Words, description="The reader's own nouns, with the keys above.")
    number_format: NumberFormat | None = Field(None, description="How numbers are written.")
    subject: str | None = Field(None, description="The mail's subject.")
    confidentiality: str | None = Field(None, description="A line for the foot of every page.")
    commentary: str | None = Field(None, description="The author's own remarks.")
    purpose: str | None = Field(None, description="What the model is for.")
    limitations: Many[str] = Field((), description="The model's known limitations.")


class PresentationSettings(Group):
    output: Many[Location] = Field(
        (),
        description="A file to write, repeatable. Its extension picks the format.",
        json_schema_extra=flag("FILE", "-o"),
    )
    title: str | None = Field(None, description="The report's title.", json_schema_extra=flag())
    language: LanguageName = Field(
        ENGLISH, description="The report's language: en, de, es or fr.", json_schema_extra=flag("CODE")
    )
    words: Words = Field(
        default_factory=Words,
        description="The reader's own nouns.",
        json_schema_extra=flag("cases=customers,..."),
    )
    currency: str = Field("", description="Written with every cost.", json_schema_extra=flag("$"))
    number_format: NumberFormat | None = Field(
        None,
        description="How numbers are written: 1,234.5, 1.234,5, 1 234,5, 1 234.5 or 1'234.5. "
        "Default: as the language does.",
        json_schema_extra=flag("1,234.5"),
    )
    template: Annotated[str, BeforeValidator(_template)] = Field(
        "standard",
        description="standard, brief, validation, or your own file.",
        json_schema_extra=flag("NAME_OR_FILE"),
    )
    sections: Annotated[tuple[str, ...], BeforeValidator(_sections)] = Field(
        (),
        description="The sections to show, in order. Default: all that the input supports.",
        json_schema_extra=flag("A,B,C"),
    )
    paper: Annotated[Literal["A4", "Letter"], BeforeValidator(_paper)] = Field(
        "A4",
        description="The page size of a PDF or Word document: A4 or Letter.",
        json_schema_extra=flag("SIZE"),
    )
    logo: Location | None = Field(
        None, description="A PNG, JPEG or SVG file for the top of page one.", json_schema_extra=flag("FILE")
    )
    accent: Annotated[str, AfterValidator(_colour)] = Field(
        "#0b6bb5", description="The accent colour.", json_schema_extra=flag("#RRGGBB")
    )
    font: Annotated[str, BeforeValidator(_font)] | None = Field(
        None,
        description="An installed font's family name, or a .ttf or .otf file to embed.",
        json_schema_extra=flag("NAME_OR_FILE"),
    )
    bold_font: Location | None = Field(
        None, description="The bold file that goes with a font file.", json_schema_extra=flag("FILE")
    )
    slide_master: Location | None = Field(
        None,
        description="A .pptx or .potx file whose master the slides take.",
        json_schema_extra=flag("FILE"),
    )
    word_styles: Location | None = Field(
        None,
        description="A .docx or .dotx file whose styles, page, header and footer the Word document takes.",
        json_schema_extra=flag("FILE"),
    )
    confidentiality: str | None = Field(
        None, description="A line for the foot of every page.", json_schema_extra=flag()
    )
    commentary: str | None = Field(
        None, description="The author's own remarks. An empty line starts a paragraph."
    )
    purpose: str | None = Field(None, description="What the model is for, for the validation document.")
    limitations: Many[str] = Field((), description="The model's known limitations, likewise.")
    translation: dict[LanguageName, Translation] = Field(
        {}, description="Your own text in other languages: a table for each, such as [translation.de]."
    )

    def changes_for(self, language: str) -> dict[str, Any]:
        """The settings that differ in a language. Nouns and number formats belong to one language alone."""
        if language == self.language:
            return {}
        return {"language": language, "words": Words(), "number_format": None} | self.translated(language)

    def translated(self, language: str) -> dict[str, Any]:
        own = self.translation.get(language) or Translation()
        return {name: getattr(own, name) for name in own.model_fields_set}
