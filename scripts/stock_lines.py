#!/usr/bin/python3
"""Prints the digests by which `bidgate config import` knows the stock price script's lines.

    scripts/stock_lines.py CLONE_OF_HELM_CHARTS > src/config/import/stock_lines.inc

If a new version prices differently, say how in src/config/import/differences.cpp.
"""

import dataclasses
import difflib
import hashlib
import re
import subprocess
import sys
import textwrap

SCRIPT = "charts/akash-provider/scripts/price_script_generic.sh"
SETS_A_RATE = re.compile(r"TARGET_\w+=|blocks_a_month=|IFS=',' read -ra PAIRS ")


@dataclasses.dataclass
class Line:
    digest: str
    first: int
    last: int


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", "-C", sys.argv[1], *arguments], text=True)


def digests(script: str) -> list[str]:
    lines = (" ".join(re.sub(r"(^|\s)#.*", "", line).split()) for line in script.splitlines())
    return [hashlib.sha256(line.encode()).hexdigest()[:8] for line in lines
            if line and not SETS_A_RATE.match(line)]


def weave(history: list[Line], version: list[str], index: int) -> None:
    """Adds a version to the history, in which every version's lines keep their order."""
    before = [line for line in history if line.last == index - 1]
    matcher = difflib.SequenceMatcher(None, [line.digest for line in before], version, False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        if change == "equal":
            for line in before[start:end]:
                line.last = index
        else:
            following = before[end] if end < len(before) else None
            at = next((n for n, line in enumerate(history) if line is following), len(history))
            history[at:at] = [Line(digest, index, index) for digest in version[new_start:new_end]]


def print_array(kind: str, name: str, items: list[str]) -> None:
    rows = textwrap.fill(" ".join(f"{item}," for item in items), 100,
                         initial_indent="    ", subsequent_indent="    ")
    print(f"\nconstexpr auto {name} = std::to_array<{kind}>({{\n{rows}\n}});")


def main() -> None:
    dates: list[str] = []
    history: list[Line] = []
    previous = None
    for entry in git("log", "--reverse", "--format=%h %as", "--", SCRIPT).splitlines():
        commit, date = entry.split()
        version = digests(git("show", f"{commit}:{SCRIPT}"))
        if version != previous:
            weave(history, version, len(dates))
            dates.append(date.replace("-", ""))
        previous = version
    print("// Written by scripts/stock_lines.py.")
    print_array("int", "kStockDates", dates)
    print_array("StockLine", "kStockLines",
                [f"{{0x{line.digest},{line.first},{line.last}}}" for line in history])


if __name__ == "__main__":
    main()
