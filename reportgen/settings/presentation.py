"""How the document reads and looks."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ValidationInfo

from reportgen.errors import suggestion
from reportgen.messages import ENGLISH, languages
from reportgen.settings.base import Group, Location, Many, Table, beside_job, setting, several

TEMPLATES = ("standard", "brief", "validation")
FONT_FILES = (".ttf", ".otf")
BRANDING = ("template", "logo", "font", "bold_font", "slide_master", "word_styles")  # Each may name a file.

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
    names = [name.strip() for item in several(value) for name in str(item).split(",")]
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

    cases: str | None = setting(None, "What the rows are, such as customers.")
    positives: str | None = setting(None, "The positive cases, such as churners.")
    negatives: str | None = setting(None, "The other cases, such as stayers.")
    case: str | None = setting(None, "The singular of cases, if it is irregular or not English.")
    positive: str | None = setting(None, "The singular of positives, if it is irregular or not English.")
    negative: str | None = setting(None, "The singular of negatives, if it is irregular or not English.")
    false_alarms: str | None = setting(None, "Wrong flags, such as needless offers.")
    false_alarm: str | None = setting(None, "The singular of false_alarms, likewise.")
    clusters: str | None = setting(None, "What --cluster identifies, such as households.")
    cluster: str | None = setting(None, "The singular of clusters, likewise.")


class Translation(Group):
    """The author's own text in one language. Each key stands in for the setting of its name."""

    title: str | None = setting(None, "The report's title.")
    words: Words = setting(..., "The reader's own nouns, with the keys above.", default_factory=Words)
    number_format: NumberFormat | None = setting(None, "How numbers are written.")
    subject: str | None = setting(None, "The mail's subject.")
    confidentiality: str | None = setting(None, "A line for the foot of every page.")
    commentary: str | None = setting(None, "The author's own remarks.")
    purpose: str | None = setting(None, "What the model is for.")
    limitations: Many[str] = setting((), "The model's known limitations.")


class PresentationSettings(Group):
    output: Many[Location] = setting(
        (), "A file to write, repeatable. Its extension picks the format.", flag="FILE", short="-o"
    )
    title: str | None = setting(None, "The report's title.", flag="TEXT")
    language: LanguageName = setting(ENGLISH, "The report's language: en, de, es or fr.", flag="CODE")
    words: Words = setting(..., "The reader's own nouns.", flag="cases=customers,...", default_factory=Words)
    currency: str = setting("", "Written with every cost.", flag="$")
    number_format: NumberFormat | None = setting(
        None,
        "How numbers are written: 1,234.5, 1.234,5, 1 234,5, 1 234.5 or 1'234.5. Default: as the language "
        "does.",
        flag="1,234.5",
    )
    template: Annotated[str, BeforeValidator(_template)] = setting(
        "standard", "standard, brief, validation, or your own file.", flag="NAME_OR_FILE"
    )
    sections: Annotated[tuple[str, ...], BeforeValidator(_sections)] = setting(
        (), "The sections to show, in order. Default: all that the input supports.", flag="A,B,C"
    )
    paper: Annotated[Literal["A4", "Letter"], BeforeValidator(_paper)] = setting(
        "A4", "The page size of a PDF or Word document: A4 or Letter.", flag="SIZE"
    )
    logo: Location | None = setting(None, "A PNG, JPEG or SVG file for the top of page one.", flag="FILE")
    accent: Annotated[str, AfterValidator(_colour)] = setting("#0b6bb5", "The accent colour.", flag="#RRGGBB")
    font: Annotated[str, BeforeValidator(_font)] | None = setting(
        None, "An installed font's family name, or a .ttf or .otf file to embed.", flag="NAME_OR_FILE"
    )
    bold_font: Location | None = setting(None, "The bold file that goes with a font file.", flag="FILE")
    slide_master: Location | None = setting(
        None, "A .pptx or .potx file whose master the slides take.", flag="FILE"
    )
    word_styles: Location | None = setting(
        None,
        "A .docx or .dotx file whose styles, page, header and footer the Word document takes.",
        flag="FILE",
    )
    confidentiality: str | None = setting(None, "A line for the foot of every page.", flag="TEXT")
    commentary: str | None = setting(None, "The author's own remarks. An empty line starts a paragraph.")
    purpose: str | None = setting(None, "What the model is for, for the validation document.")
    limitations: Many[str] = setting((), "The model's known limitations, likewise.")
    translation: dict[LanguageName, Translation] = setting(
        {}, "Your own text in other languages: a table for each, such as [translation.de]."
    )

    def changes_for(self, language: str) -> dict[str, Any]:
        """The settings that differ in a language. Nouns and number formats belong to one language alone."""
        if language == self.language:
            return {}
        return {"language": language, "words": Words(), "number_format": None} | self.translated(language)

    def translated(self, language: str) -> dict[str, Any]:
        own = self.translation.get(language) or Translation()
        return {name: getattr(own, name) for name in own.model_fields_set}
