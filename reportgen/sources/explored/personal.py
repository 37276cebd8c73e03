"""Whether a column's values may say who someone is. `all` skips such a column, since a report prints them."""

import polars as pl

from reportgen.sources.structure import vocabulary

_ROLE = (
    "customer|client|patient|user|member|employee|staff|student|applicant|borrower|candidate|person|contact"
    "|(card|account|policy) ?holder|holder|owner|agent|manager|rep|doctor|driver|reviewer|analyst"
)
_HEADING = (
    rf"((.* )?(first|last|full|given|family|middle|maiden|sur|fore|nick|display|{_ROLE}) ?)?name"
    r"|(.* )?(e ?mail|(tele)?phone|mobile|address|street|ssn|iban|passport|login|ip)( ?(number|no|\d))?"
    r"|(vor|nach|kunden)name|nom|pr[eé]nom|nombre|apellidos?"
)
# One such value is enough: an e-mail address, an international phone number, an IBAN, a title and a name.
_CERTAIN = (
    r"[^\s@]@[^\s@]+\.\w",
    r"\+\d([ ()./-]{0,2}\d){8,}",
    r"\b[A-Z]{2}\d\d( ?[A-Z\d]){4}( ?\d){7,}",
    r"\b(Mr|Mrs|Ms|Dr|Prof|Herr|Frau|Mme|Sra?)\.? \p{Lu}",
)
# Other things look like these now and then.
_LIKELY = (
    r"^\(?\d([ ()/-]{0,2}\d){8,18}(\.0)?$",  # A phone, card or account.
    r"^(\d{3}-\d{4}|\d{3}\.\d{3}\.\d{4}|0\d(\.\d\d){4})$",  # A phone.
    r"^(\d{3}(\.\d{1,3}){3}|10(\.\d{1,3}){2}\.\d{2,3}|[\da-f]{1,4}(:[\da-f]{0,4}){3,7})$",  # An IP address.
    r"(?i)\d\w?,? (.* )?(street|st|road|rd|avenue|ave|lane|drive|way|close|court|boulevard|blvd|rue)\b",
    r"(?i)(stra(ß|ss)e|str\.|weg|platz|gasse|allee) \d|^(calle|avenida|via|rua) .*\d",
    r"^(\p{Lu}\. ?)+\p{Lu}\p{Ll}|^\p{Lu}\p{Ll}+,? (\p{Lu}\. ?)+$|^@\w+$",  # Initials, or a handle.
)
_ROUND = r"(000|999)(\.0)?$"  # An amount, or the end of a band.
_FULL_NAME = r"^\p{Lu}[\p{L}'’-]+,?( \p{L}[\p{L}'’.-]*){0,2} \p{Lu}[\p{L}'’-]+$"
_FEW_KINDS = 12  # So few values such as `Credit Card` are more often kinds of thing than people.
# Common in several languages, and seldom a place, a product or a plain word.
_GIVEN_NAMES = """
    aaron abdul adam ahmed aisha alan alberto alejandro alex alexander ali alice amanda amit amy ana andrea
    andreas andrew angela anil ann anna anne anthony antonio arjun ashley barbara ben benjamin betty bob
    brian bruno carlos carmen carol catherine charles chen chloe chris christian christine christopher
    claire claudia daniel dave david deborah deepak diana diego dmitri donald donna edward elena elizabeth
    emily emma eric eva fatima felix fernando francesco francisco françois gabriel gary george giovanni
    giulia giuseppe hannah hans harry hassan helen henry hiroshi hugo ibrahim igor ines isabel isabelle ivan
    jack jacob jacques james jane jason javier jean jeffrey jennifer jessica jim jing joe johann john jonas
    jonathan jorge jose joseph joshua josé joão juan julia julie jürgen karen karl kate katarzyna kenji
    kenneth kevin kim klaus kumar lars laura lena leo li liam linda lisa lucas lucy luis lukas manuel marco
    margaret maria marie mario marta martin mary maría matthew mehmet mei melissa michael michel michelle
    miguel mike mohamed mohammed monika muhammad nancy natalia nicholas nicolas nicole nina noah olga oliver
    olivia omar pablo patricia patrick paul pedro peter philippe pierre piotr priya rachel rahul raj ravi
    rebecca richard robert roberto ronald ryan sabine sam samuel sandra sanjay sara sarah scott sergei
    sharon simon sophie stefan stephanie stephen steve steven sunil susan thomas tim timothy tom ursula wang
    wei william wolfgang yuki yusuf zhang
"""


def is_named_so(name: str, values: pl.Series) -> bool:
    """With two values, it says only whether one has a phone."""
    return len(values) > 2 and vocabulary.is_named(name, _HEADING, vocabulary.PERSON)


def look_so(values: pl.Series) -> bool:
    """From a column's distinct values, as text."""
    values = values.str.strip_chars()

    def many(are_so: pl.Series, share: float) -> bool:
        return bool(are_so.sum() >= max(2, share * len(values)))

    words = values.str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2").str.to_lowercase().str.extract_all(r"\p{L}+")
    return (
        bool(values.str.contains("|".join(_CERTAIN)).any())
        or any(many(values.str.contains(one) & ~values.str.contains(_ROUND), 0.3) for one in _LIKELY)
        or many(words.list.eval(pl.element().is_in(_GIVEN_NAMES.split())).list.any(), 0.2)
        or (len(values) > _FEW_KINDS and many(values.str.contains(_FULL_NAME), 0.8))
    )
