"""Runs clang-tidy on the given files, skipping those that passed with the same input before.

Usage: tidy.py BUILD_FOLDER FILE...
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "bidgate" / "tidy"


def fingerprint(entry: dict[str, str]) -> str:
    """Covers the checks, the flags, and every file that the compiler reads."""
    command = shlex.split(entry["command"])
    flags = command[:command.index("-o")]
    rule = subprocess.run([*flags, "-M", entry["file"]], cwd=entry["directory"], check=True,
                          stdout=subprocess.PIPE, text=True).stdout
    digest = hashlib.sha256(Path(".clang-tidy").read_bytes())
    digest.update(" ".join(flags).replace(os.getcwd(), "").encode())
    for name in shlex.split(rule.replace("\\\n", " "))[1:]:
        digest.update(Path(entry["directory"], name).read_bytes())
    return digest.hexdigest()


def check(build: str, entry: dict[str, str]) -> bool:
    mark = PASSED / fingerprint(entry)
    if mark.exists():
        return True
    result = subprocess.run(["clang-tidy-19", "--quiet", "-p", build, entry["file"]],
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, flush=True)
        return False
    mark.touch()
    return True


def main(build: str, files: list[str]) -> int:
    wanted = {Path(file).resolve() for file in files}
    commands = json.loads(Path(build, "compile_commands.json").read_text())
    entries = {entry["file"]: entry for entry in commands
               if Path(entry["file"]).resolve() in wanted}
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda entry: check(build, entry), entries.values()))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
