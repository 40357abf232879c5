#!/usr/bin/env python3
"""Draws docs/images/walk-to-run.svg from `trailbake sample`. Usage: plot_blend.py [PROGRAM]"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DURATION = 3
BLEND = f"--clip Walk --blend Run --weight 0.5:0,1.5:1 --align foot.l --duration {DURATION}"
LEFT, WIDTH, PANEL_HEIGHT, PANEL_STEP = 48, 690, 84, 122

Point = tuple[float, float]


@dataclass
class Panel:
    title: str
    ticks: list[float]  # The first and the last are the ends of the axis.
    points: list[Point]


def sample_panels(program: str) -> list[Panel]:
    words = f"sample testdata/hero.glb {BLEND} --bone foot.l root --rate 60".split()
    result = json.loads(subprocess.check_output([program, *words], cwd=ROOT))
    foot = [row for row in result["samples"] if row["bone"] == "foot.l"]
    root = [row for row in result["samples"] if row["bone"] == "root"]
    ahead = [(f["time"], f["position"][2] - r["position"][2]) for f, r in zip(foot, root)]
    height = [(row["time"], row["position"][1]) for row in foot]
    weight = [(key["time"], key["weights"][1]) for key in result["blends"][0]["keys"]]
    return [
        Panel("Weight of Run", [0, 0.5, 1], weight),
        Panel("Left foot, metres ahead of the root", [-0.6, 0, 0.6], ahead),
        Panel("Left foot, metres above the ground", [0, 0.2, 0.4], height),
    ]


def x_of(time: float) -> float:
    return LEFT + WIDTH * time / DURATION


def draw_panel(panel: Panel, top: float) -> list[str]:
    def y_of(value: float) -> float:
        low, high = panel.ticks[0], panel.ticks[-1]
        return top + PANEL_HEIGHT * (high - value) / (high - low)

    parts = [f'<text x="{LEFT}" y="{top - 10}" font-weight="bold">{panel.title}</text>']
    for tick in panel.ticks:
        y = y_of(tick)
        parts.append(f'<path d="M{LEFT} {y:g}h{WIDTH}" stroke="#ddd"/>')
        parts.append(f'<text x="{LEFT - 8}" y="{y + 4:g}" text-anchor="end">{tick:g}</text>')
    points = " ".join(f"{x_of(time):.1f},{y_of(value):.1f}" for time, value in panel.points)
    parts.append(f'<polyline points="{points}" fill="none" stroke="#1565c0" stroke-width="2"/>')
    return parts


def draw(panels: list[Panel]) -> str:
    height = PANEL_STEP * len(panels) + 24
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{height}" '
        'font-family="sans-serif" font-size="12" fill="#333">',
        f'<rect width="760" height="{height}" fill="#fff"/>',
    ]
    for index, panel in enumerate(panels):
        parts += draw_panel(panel, 30 + PANEL_STEP * index)
    for half in range(2 * DURATION + 1):
        place = f'x="{x_of(half / 2):g}" y="{height - 12}"'
        parts.append(f'<text {place} text-anchor="middle">{half / 2:g} s</text>')
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    trailbake = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT / "build/trailbake"
    (ROOT / "docs/images/walk-to-run.svg").write_text(draw(sample_panels(str(trailbake))))
