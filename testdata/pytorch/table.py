"""Prints the table of docs/guides/pytorch.md. Usage: table.py PULSEREPORT DIRECTORY [NAME ...]

Each program of benchmarks.py runs alone and then under pulsereport. Name one several times to get medians.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

WITH_GRAPH = ["launch_bound", "kernel_bound"]
OTHERS = ["distributed", "lightning", "trainer", "generate", "accumulation", "compiled"]
TORCHRUN = ["-m", "torch.distributed.run", "--master-addr=127.0.0.1", "--nproc-per-node=1"]


def measure(pulsereport: str, out: Path, name: str) -> dict[str, float]:
    """Gives milliseconds per step."""
    program = str(Path(__file__).with_name("benchmarks.py"))
    command = [sys.executable, *(TORCHRUN if name == "distributed" else []), program, name]
    alone = subprocess.check_output(command + ["graph"] * (name in WITH_GRAPH), text=True)
    print(name, "alone:", alone, file=sys.stderr)
    subprocess.run([pulsereport, "run", "-out", out, "-format", "json", "--", *command], stdout=sys.stderr, check=True)
    revision = json.loads((out / "report" / "summary.json").read_text())["revisions"][0]
    figures = {key: float(value) for key, value in re.findall(r"^(step|graph): (\S+) ms$", alone, re.MULTILINE)}
    figures["reported"] = revision["per_step"]["total_ns"] / 1e6
    if "graph" in figures:
        causes = revision["diagnosis"]["causes"]
        figures["gain"] = figures["step"] - figures["graph"]
        figures["promised"] = sum(cause["gain_ns"] for cause in causes if cause["kind"] == "launch-overhead") / 1e6
    print(name, "figures:", figures, file=sys.stderr)
    return figures


def cells(rounds: list[dict[str, float]], true: str, told: str) -> str:
    """Gives medians with their ranges, since a step that the host limits differs much from run to run."""
    if true not in rounds[0]:
        return "| | |"
    a, b = ([figures[key] for figures in rounds] for key in (true, told))
    ranges = (f"{median(side):.3g} ({min(side):.3g} to {max(side):.3g})" for side in (a, b))
    return f"{' | '.join(ranges)} | {median(b) / median(a) - 1:+.1%} |"


def main(pulsereport: str, directory: str, *names: str) -> None:
    rounds: dict[str, list[dict[str, float]]] = defaultdict(list)
    for name in names or 3 * (WITH_GRAPH + OTHERS):
        rounds[name].append(measure(pulsereport, Path(directory, f"{name}-{len(rounds[name]) + 1}"), name))
    for name, figures in rounds.items():
        print(f"| `{name}` | {len(figures)} |", cells(figures, "step", "reported"), cells(figures, "gain", "promised"))


if __name__ == "__main__":
    main(*sys.argv[1:])
