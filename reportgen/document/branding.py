"""The logo, colours and fonts, made part of the file so that it needs no network."""

from base64 import b64encode
from pathlib import Path
from xml.etree.ElementTree import ParseError, fromstring

import font_source_sans_pro
import uharfbuzz

from reportgen.charts import theme
from reportgen.errors import InputError
from reportgen.frozen import frozen
from reportgen.settings import Settings

MOST_LOGO_BYTES = 2_000_000
_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}
# Page numbers and the what-if panel may write these, whatever the text holds. Most reports need no others.
_ALWAYS = {*map(chr, range(32, 127)), *"\u00a0−–×’“”…∞·→‘"}


@frozen
class Brand:
    accent: str
    accent_text: str  # The accent, dark enough to read.
    font: str
    logo: str | None  # A data address.

    @classmethod
    def of(cls, settings: Settings) -> "Brand":
        logo = _logo(settings.logo) if settings.logo else None
        return cls(settings.accent, theme.look(settings, 0).ink, theme.font_family(settings), logo)

    @property
    def accent_on_tint(self) -> str:
        return theme.mix(self.accent_text, "#000000", 0.1)

    def tint(self, strength: float) -> str:
        return theme.mix(theme.WHITE, self.accent, strength)


def check(settings: Settings) -> None:
    Brand.of(settings)
    font_faces(settings, "")


def font_faces(settings: Settings, text: str) -> str:
    """`@font-face` rules that hold only the letters of this text: about a tenth of the whole font."""
    letters = {ord(letter) for letter in _ALWAYS | set(text) | set("".join(set(text)).upper())}
    return "".join(
        f'@font-face{{font-family:"{theme.font_family(settings)}";font-weight:{weight};'
        f"src:url({_address('font/ttf', _subset(path, letters))})}}"
        for weight, path in _font_files(settings).items()
    )


def _font_files(settings: Settings) -> dict[int, str]:
    if regular := theme.font_file(settings):
        return {400: regular} | ({600: settings.bold_font} if settings.bold_font else {})
    if settings.bold_font:
        raise InputError("bold_font goes with a font file. Set font to the regular .ttf or .otf file too.")
    if theme.font_family(settings) != theme.FONT:
        return {}
    files = font_source_sans_pro.font_files_ttf
    return {400: files["SourceSansPro"], 600: files["SourceSansProSemibold"]}


def _subset(path: str, letters: set[int]) -> bytes:
    face = uharfbuzz.Face(_read(path, "font"))
    if not face.glyph_count:
        raise InputError(f"Can't read the font {path!r}. Give a .ttf or .otf file.")
    wanted = uharfbuzz.SubsetInput()
    wanted.unicode_set.update(letters)
    wanted.flags = uharfbuzz.SubsetFlags.NO_HINTING
    return bytes(uharfbuzz.subset(face, wanted).blob.data)


def _logo(path: str) -> str:
    data = _read(path, "logo")
    if len(data) > MOST_LOGO_BYTES:
        raise InputError(f"The logo {path!r} is over 2 MB, and goes into every report. Save a smaller copy.")
    kind = next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), None)
    if not kind and not _is_svg(data):
        raise InputError(f"The logo {path!r} isn't a PNG, JPEG or SVG picture. Save it as one of those.")
    return _address(kind or "image/svg+xml", data)


def _is_svg(data: bytes) -> bool:
    try:
        return fromstring(data).tag == "{http://www.w3.org/2000/svg}svg"
    except ParseError:
        return False


def _read(path: str, what: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Can't read the {what} {path!r}: {error.strerror}. Check the path.") from None


def _address(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"
