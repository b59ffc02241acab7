"""`bidgate check` over 100 real daemons, some of them hung, against one timeout."""

import argparse
import json
import signal
import sys
import tempfile
import time
from pathlib import Path

from support.builders import node
from support.daemon import Daemon, run_bidgate
from support.sdl import sdl

DAEMONS = 100
HUNG_EVERY = 5
TARGET = 1.25
CPUS = 60


def time_check(daemons: list[Daemon], timeout_s: int) -> float:
    hung = daemons[::HUNG_EVERY]
    for daemon in hung:
        assert daemon.process
        daemon.process.send_signal(signal.SIGSTOP)
    began = time.monotonic()
    result = run_bidgate("check", "-", "--json", "--timeout", timeout_s,
                         "--url", *(daemon.url for daemon in daemons), stdin=sdl(cpu=CPUS))
    took = time.monotonic() - began

    report = json.loads(result.stdout)
    [group] = report["groups"]
    silent = [row["url"] for row in group["providers"] if "error" in row]
    best = group["changes"][0]
    print(f"{group['bids']} bids, {len(silent)} silent; +{best['more_bids']}: {best['message']}")
    answered = group["bids"] + best["more_bids"]
    if silent != [daemon.url for daemon in hung] or answered + len(hung) != DAEMONS:
        sys.exit(f"some daemon's answer is missing: {report['notes']}")
    return took


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench fleet", description=__doc__)
    parser.add_argument("timeout", nargs="?", type=int, default=10, help="in seconds")
    timeout_s = parser.parse_args().timeout
    with tempfile.TemporaryDirectory() as folder:
        # Each has another size, so that those that decline all suggest something else.
        daemons = [Daemon(Path(folder, str(i)), objects=[node("n", i + 1)]) for i in range(DAEMONS)]
        try:
            for daemon in daemons:
                daemon.start()
            ratio = time_check(daemons, timeout_s) / timeout_s
        finally:
            for daemon in daemons:
                daemon.stop()
    print(f"checking {DAEMONS} daemons takes {ratio:.2f} timeouts (target: at most {TARGET})")
    return 0 if ratio <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
