"""A throwaway certificate authority."""

import secrets
import subprocess
from pathlib import Path

NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "7"]


def _openssl(*arguments: object) -> None:
    subprocess.run(["openssl", *map(str, arguments)], check=True, capture_output=True)


class Authority:
    def __init__(self, folder: Path) -> None:
        name = f"ca-{secrets.token_hex(4)}"
        self._folder = folder / name
        self._folder.mkdir(parents=True)
        self.certificate = self._folder / "ca.crt"
        self._key = self._folder / "ca.key"
        _openssl("req", "-x509", *NEW_KEY, "-subj", f"/CN={name}", "-keyout", self._key,
                 "-out", self.certificate, "-addext", "keyUsage=critical,keyCertSign")

    def issue(self, name: str, hosts: str = "IP:127.0.0.1") -> tuple[Path, Path]:
        """A certificate and its key, for a server at `hosts` or for the user `name`."""
        certificate, key = self._folder / f"{name}.crt", self._folder / f"{name}.key"
        _openssl("req", "-x509", *NEW_KEY, "-subj", f"/CN={name}", "-keyout", key,
                 "-out", certificate, "-CA", self.certificate, "-CAkey", self._key,
                 "-addext", "basicConstraints=CA:FALSE", "-addext", f"subjectAltName={hosts}",
                 "-addext", "extendedKeyUsage=serverAuth,clientAuth")
        return certificate, key
