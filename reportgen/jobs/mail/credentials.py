"""The mail server's password or token: fetched when first needed, and kept out of every message."""

import os
import subprocess
from base64 import b64encode
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.settings.mail import Smtp


class Credentials:
    """Holds the secret as an attribute alone, so that a traceback with local variables shows none."""

    def __init__(self, smtp: Smtp, folder: Path) -> None:
        self._smtp, self._folder = smtp, folder
        self._secret = ""
        self._kind = "token" if smtp.token_env or smtp.token_command else "password"

    @property
    def mechanisms(self) -> tuple[str, ...]:
        return ("XOAUTH2",) if self._kind == "token" else ("PLAIN", "LOGIN")

    def fetch(self) -> None:
        if self._smtp.username and not self._secret:
            variable = self._smtp.password_env or self._smtp.token_env
            self._secret = self._from_environment(variable) if variable else self._from_command()

    def response(self, mechanism: str, step: int) -> str:
        """What to tell the server. smtplib's own login can't take a password beyond ASCII."""
        user = self._smtp.username or ""
        text = {
            "PLAIN": f"\0{user}\0{self._secret}",  # RFC 4616.
            "LOGIN": self._secret if step else user,
            "XOAUTH2": f"user={user}\1auth=Bearer {self._secret}\1\1",
        }[mechanism]
        return b64encode(text.encode(errors="surrogateescape")).decode()

    def redact(self, reply: str) -> str:
        """Some servers repeat what they were sent."""
        if self._secret:
            for mechanism in self.mechanisms:
                reply = reply.replace(self.response(mechanism, 1), "[hidden]")
            reply = reply.replace(self._secret, "[hidden]")
        return reply

    def _from_environment(self, variable: str) -> str:
        if secret := os.environ.get(variable, "").rstrip("\r\n"):
            return secret
        # A name that doesn't look like a variable's may be the secret itself.
        named = f" {variable}" if variable.isupper() else ""
        raise ReportgenError(
            f"The environment variable{named} that smtp.{self._kind}_env names is empty or not set. "
            "Set it where the scheduler starts the job."
        )

    def _from_command(self) -> str:
        """Neither the command nor anything it prints is ever quoted: each may hold the secret."""
        command = self._smtp.password_command or self._smtp.token_command
        try:
            done = subprocess.run(
                command[0] if len(command) == 1 else command,
                shell=len(command) == 1,
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=self._smtp.timeout,
            )
        except subprocess.TimeoutExpired:
            fault = f"didn't finish within {self._smtp.timeout:g} seconds"
        except OSError as error:
            fault = f"couldn't start ({error.strerror})"
        else:
            if done.returncode == 0 and (secret := b"".join(done.stdout.splitlines()[:1])):
                return secret.decode(errors="surrogateescape")
            fault = f"exited with status {done.returncode}" if done.returncode else "printed nothing"
            del done
        del command
        raise ReportgenError(f"smtp.{self._kind}_command {fault}. Run it by hand to see why.")
