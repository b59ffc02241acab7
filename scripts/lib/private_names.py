"""Fails if a file's private function has the name of a function in another file of its folder.

A folder compiles as one unit, so the two would be overloads, and a call could reach the wrong one.

Usage: private_names.py FILE...
"""

import re
import sys
from pathlib import Path

PRIVATE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
FUNCTION = re.compile(r"^\w[^(=\n]*[ *&]([a-z]\w*)(?<!operator)\([^;{]*(?:\{\}[^;{]*)*\{",
                      re.MULTILINE)


def clashes(folder: Path) -> list[str]:
    texts = {file: file.read_text() for file in sorted(folder.glob("*.cpp"))}
    defined = {file: set(FUNCTION.findall(text)) for file, text in texts.items()}
    return [f"{file}: {name} is also a function of {other.name}"
            for file, text in texts.items()
            for name in sorted(set(FUNCTION.findall("".join(PRIVATE.findall(text)))))
            for other, names in defined.items() if other != file and name in names]


if __name__ == "__main__":
    found = [line for folder in sorted({Path(file).parent for file in sys.argv[1:]})
             for line in clashes(folder)]
    sys.exit("\n".join(found) or None)
