"""The local service's folder under SAYONCE_HOME."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from sayonce.errors import SayonceError

PASSWORD_VARIABLE = "PREFECT_API_AUTH_STRING"


@dataclass(frozen=True)
class ServiceHome:
    home: Path

    @property
    def folder(self) -> Path:
        return self.home.resolve() / "service"

    @property
    def password_file(self) -> Path:
        return self.folder / "password"

    @property
    def address_file(self) -> Path:
        """Where the service last listened, so that other commands need no --port."""
        return self.folder / "address"

    @property
    def lock(self) -> FileLock:
        """Held while the service runs."""
        return FileLock(self.folder / "lock", blocking=False)

    def create(self) -> None:
        for folder in (self.home, self.folder):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    def password(self) -> str:
        """As name:password. The environment's, or else the file's, which is made on first use."""
        password, source = os.environ.get(PASSWORD_VARIABLE), PASSWORD_VARIABLE
        if not password:
            self.password_file.touch(mode=0o600)
            self.password_file.chmod(0o600)
            password, source = (
                self.password_file.read_text("utf-8").strip(),
                str(self.password_file),
            )
        if not password:
            password = f"admin:{secrets.token_urlsafe(24)}"
            self.password_file.write_text(f"{password}\n", "utf-8")
        # Prefect's server fails on any other character, and curl needs the colon.
        if not (password.isascii() and password.partition(":")[2]):
            raise SayonceError(f"{source} must hold name:password, in ASCII. Correct it.")
        return password
