"""Makes docs/demo.svg from the output of a real `surefoot demo`.

Run it as `.venv/bin/python -m scripts.demo_picture`.
"""

import io
import subprocess
import sys
import tempfile
from html import escape
from pathlib import Path

from rich.console import Console
from rich.text import Text

PICTURE = Path(__file__).parents[1] / "docs/demo.svg"
COLUMNS, CELL, ROW, MARGIN = 118, 8.4, 21, 20
COLOURS = {
    r"(?m)^\$ .*": "#79c0ff",
    r"(?m)^\[\d+:\d\d\]|^This is a replay.*": "#9198a1",
    r"All tests pass\.": "#e3b341",
    r"not merged.*": "#ff7b72",
    r"landed, proven|Evidence: proven": "#56d364",
}


def demo():
    """As far as the evidence. What follows names a folder of this machine."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["env", f"TMPDIR={folder}", sys.executable, "-u", "-m", "surefoot", "demo"]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True)
    return done.stdout.partition("\n  The agent says:")[0].strip()


def svg(output):
    """Rich's own export names a web font, and places each word as if that had loaded."""
    console, text = Console(file=io.StringIO()), Text(output)
    for pattern, colour in COLOURS.items():
        text.highlight_regex(pattern, colour)
    lines = text.wrap(console, COLUMNS)
    width, height = round(COLUMNS * CELL + 2 * MARGIN), len(lines) * ROW + 2 * MARGIN
    yield f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" fill="#e6edf3"'
    yield ' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14">'
    yield f'<rect width="{width}" height="{height}" rx="8" fill="#151b23"/>'
    for row, line in enumerate(lines, 1):
        spans = "".join(
            f'<tspan fill="{part.style.color.name}">{escape(part.text)}</tspan>' if part.style else escape(part.text)
            for part in line.render(console)
        )
        yield f'<text x="{MARGIN}" y="{MARGIN + row * ROW - 6}" xml:space="preserve">{spans}</text>'
    yield "</svg>\n"


if __name__ == "__main__":
    PICTURE.write_text("\n".join(svg(demo())), encoding="utf-8")
