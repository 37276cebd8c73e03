"""The mail server, and who gets which report."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, model_validator

from reportgen.settings.base import Group, Location, Many, setting
from reportgen.settings.filters import Where
from reportgen.settings.presentation import LanguageName

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_ADDRESS = rf"{_ATOM}(?:\.{_ATOM})*@[\w-]+(?:\.[\w-]+)*"
_NAMED = rf'(?:"(?P<quoted>[^"]*)"|(?P<name>[^<>@"]*?)) *<(?P<inner>{_ADDRESS})>'
_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_DAY = 86_400  # In seconds. The system's timers overflow on waits that are far longer.
_SECRETS = ("password_env", "password_command", "token_env", "token_command")


def split_address(text: str) -> tuple[str, str]:
    """The name and the address in `Name <address>` or a bare address. Anything looser is refused."""
    found = re.fullmatch(rf"{_NAMED}|(?P<bare>{_ADDRESS})", text.strip())
    if not found or not text.isprintable() or "=?" in text:
        raise ValueError(
            'write one address as "name@example.com" or "Name <name@example.com>", and several as a list'
        )
    local, domain = (found["inner"] or found["bare"]).split("@")
    return found["quoted"] or found["name"] or "", f"{local}@{_in_ascii(domain)}"


def _in_ascii(domain: str) -> str:
    """Python's own codec is IDNA 2003, which turns straße.example into another's strasse.example."""
    if domain.isascii():
        return domain.encode("idna").decode().lower()  # Only checks the lengths, and allows an underscore.
    import idna

    return idna.encode(domain, uts46=True).decode()


def _address(text: str) -> str:
    split_address(text)
    return text.strip()


def _host(text: str) -> str:
    if not re.fullmatch(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*", text):
        raise ValueError('give the name alone, as in "smtp.example.com", and any port as port')
    _in_ascii(text)
    return text


Address = Annotated[str, AfterValidator(_address)]


class Smtp(Group):
    host: Annotated[str, AfterValidator(_host)] = setting(..., "The server's name, as on its certificate.")
    port: int | None = setting(None, "Default: 587 for starttls, 465 for tls, 25 for none.", ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = setting(
        "starttls", "starttls, tls or none. The certificate is always verified."
    )
    ca_file: Location | None = setting(None, "A private certificate authority to trust (PEM).")
    sender: Address = setting(..., "The From address.")
    reply_to: Many[Address] = setting((), "Where replies go, unless an audience says otherwise.")
    username: str | None = setting(None, "The account to log in as.")
    password_env: str | None = setting(None, "The environment variable that holds the password.")
    password_command: Many[str] = setting((), "A command that prints the password.")
    token_env: str | None = setting(None, "The environment variable that holds an XOAUTH2 token.")
    token_command: Many[str] = setting((), "A command that prints an XOAUTH2 token.")
    timeout: float = setting(30, "The seconds that each network step may take.", gt=0, le=_DAY)
    confirm_timeout: float = setting(
        600, "The seconds that the server may take to confirm a message.", gt=0, le=_DAY
    )
    retries: int = setting(3, "How often a temporary failure is tried again.", ge=0, le=10)
    backoff: float = setting(
        2, "The seconds before the first retry. Each wait is twice the last.", ge=0, le=_DAY
    )
    max_megabytes: float = setting(25, "The largest message to send, once encoded.", gt=0)

    @model_validator(mode="before")
    @classmethod
    def _holds_no_secret(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        for secret in ("password", "token"):
            variable = table.get(f"{secret}_env")
            if secret in table or not (variable is None or re.fullmatch(r"[A-Za-z_]\w*", str(variable))):
                raise ValueError(
                    f"a job file can't hold a {secret}. Put it in an environment variable and give that "
                    f"variable's name as {secret}_env, or use {secret}_command"
                )
        return table

    @model_validator(mode="after")
    def _login_is_complete(self) -> Self:
        given = [key for key in _SECRETS if getattr(self, key)]
        if len(given) > 1:
            raise ValueError(f"give only one of {' and '.join(given)}")
        if given and not self.username:
            raise ValueError(f"{given[0]} needs a username")
        if self.username and not given:
            raise ValueError(f"a username needs one of {', '.join(_SECRETS)}")
        if given and self.security == "none" and self.host.lower() not in ("localhost", "127.0.0.1", "::1"):
            raise ValueError('security = "none" would send the login unencrypted; use "starttls" or "tls"')
        return self

    @property
    def endpoint(self) -> tuple[str, int]:
        return _in_ascii(self.host), self.port or _PORTS[self.security]


class Audience(Group):
    name: str | None = setting(None, "Names it in logs and file names. Default: from `where`.")
    to: Many[Address] = setting((), "The recipients.")
    cc: Many[Address] = setting((), "Recipients of a copy.")
    bcc: Many[Address] = setting((), "Recipients whom the others don't see.")
    reply_to: Many[Address] = setting((), "Where this audience's replies go.")
    where: Where = setting(
        {}, "Columns and the values to keep. The report is computed from those rows alone."
    )
    language: LanguageName | None = setting(None, "Its report's language. Default: the job's.")
    when: Literal["always", "gate_fails"] = setting(
        "always", "always, or gate_fails for mail only when one of its gates fails."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not (self.to or self.cc or self.bcc):
            raise ValueError("each audience needs an address in to, cc or bcc")
        return self
