"""Runs clang-tidy on the units that hold the given files, but for those that passed before.

Usage: tidy.py BUILD_FOLDER FILE...
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "bidgate" / "tidy"
USING = re.compile(r"^ *using [\w:]+;", re.MULTILINE)


def flags_of(entry: dict[str, str]) -> list[str]:
    command = shlex.split(entry["command"])
    return command[:command.index("-o")]


def sources_of(entry: dict[str, str]) -> list[Path]:
    """A unit is one file, or includes all those of a folder."""
    unit = Path(entry["file"])
    included = re.findall(r'#include "(.*\.cpp)"', unit.read_text())
    return [Path(name).resolve() for name in included or [unit]]


def fingerprint(entry: dict[str, str]) -> str:
    """Covers the checks, the flags, and every file that the compiler reads."""
    flags = flags_of(entry)
    rule = subprocess.run([*flags, "-M", entry["file"]], cwd=entry["directory"], check=True,
                          stdout=subprocess.PIPE, text=True).stdout
    digest = hashlib.sha256(Path(".clang-tidy").read_bytes())
    digest.update(" ".join(flags).replace(os.getcwd(), "").encode())
    for name in shlex.split(rule.replace("\\\n", " "))[1:]:
        digest.update(Path(entry["directory"], name).read_bytes())
    return digest.hexdigest()


def tidy(file: Path, flags: list[str], *options: str) -> bool:
    result = subprocess.run(
        ["clang-tidy-19", "--quiet", f"--config-file={Path('.clang-tidy').resolve()}", *options,
         file, "--", *flags[1:]], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, flush=True)
    return result.returncode == 0


def check(entry: dict[str, str]) -> bool:
    mark = PASSED / fingerprint(entry)
    if mark.exists():
        return True
    flags = flags_of(entry)
    # This one check ignores included files, so a file that it could fault is also given alone.
    alone = [tidy(source, flags, "--checks=-*,misc-unused-using-decls")
             for source in sources_of(entry) if USING.search(source.read_text())]
    if not (tidy(Path(entry["file"]), flags) and all(alone)):
        return False
    mark.touch()
    return True


def main(build: str, files: list[str]) -> int:
    wanted = {Path(file).resolve() for file in files}
    commands = json.loads(Path(build, "compile_commands.json").read_text())
    entries = [entry for entry in commands if wanted.intersection(sources_of(entry))]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(check, entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} units are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
