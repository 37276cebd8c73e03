"""The sections that the validation pack puts around the standard ones."""

OPENING = ("purpose", "checks")
CLOSING = ("all_findings", "record", "references", "glossary", "sign_off", "appendix")
REPLACED = ("summary", "findings", "methods", "glossary")  # Standard sections that these stand in for.
NAMES = tuple(name for name in (*OPENING, *CLOSING) if name not in REPLACED)
