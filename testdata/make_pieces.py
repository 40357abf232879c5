"""Writes the rigid meshes of the examples, link, mace, sabre and club, as GLB beside this file."""

import json
import math
import struct
from pathlib import Path

Point = tuple[float, float, float]


def write_grid(name: str, rings: list[list[Point]], color: list[float]) -> None:
    """Joins each ring of points to the next, and each point to the next around its ring."""
    sides = len(rings[0])
    points = [point for ring in rings for point in ring]
    indices: list[int] = []
    for first in range(0, len(points) - sides, sides):
        for side in range(sides):
            here, beside = first + side, first + (side + 1) % sides
            indices += [here, here + sides, beside + sides, here, beside + sides, beside]
    positions = b"".join(struct.pack("<3f", *point) for point in points)
    data = positions + struct.pack(f"<{len(indices)}H", *indices)
    axes = list(zip(*struct.iter_unpack("<3f", positions)))
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": name, "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": color}}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3",
             "min": [min(axis) for axis in axes], "max": [max(axis) for axis in axes]},
            {"bufferView": 1, "componentType": 5123, "count": len(indices), "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(positions)},
            {"buffer": 0, "byteOffset": len(positions), "byteLength": 2 * len(indices)},
        ],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(data), b"BIN") + data
    header = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks))
    Path(__file__).with_name(f"{name}.glb").write_bytes(header + chunks)


def wire(angle: float) -> list[Point]:
    """A section of a link 12 cm long, of wire 2 cm thick."""
    shift = math.copysign(0.024, math.sin(angle))
    turns = [side * math.pi / 2 for side in range(4)]
    return [((0.028 + 0.01 * math.cos(turn)) * math.cos(angle),
             (0.028 + 0.01 * math.cos(turn)) * math.sin(angle) + shift,
             0.01 * math.sin(turn)) for turn in turns]


def parallel(row: int) -> list[Point]:
    """A circle of a spiked ball, which hangs from the origin along +Y."""
    angle = math.pi * row / 8
    spiked = row in (2, 4, 6)
    radii = [0.16 if spiked and (side + row) % 4 == 0 else 0.1 for side in range(16)]
    return [(radius * math.sin(angle) * math.cos(side * math.pi / 8),
             0.09 - radius * math.cos(angle),
             radius * math.sin(angle) * math.sin(side * math.pi / 8))
            for side, radius in enumerate(radii)]


def sabre_section(height: float, width: float, thickness: float) -> list[Point]:
    """A diamond across a curved sword, whose grip is at the origin and whose blade is along +Y."""
    curve = 0.12 * max(height - 0.15, 0) ** 2
    return [(curve + width, height, 0), (curve, height, thickness),
            (curve - width, height, 0), (curve, height, -thickness)]


def club_section(height: float, radius: float) -> list[Point]:
    """A ring around a club, whose grip is at the origin and whose head is along +Y."""
    return [(radius * math.cos(side * math.pi / 4), height, radius * math.sin(side * math.pi / 4))
            for side in range(8)]


club = [(-0.12, 0), (-0.11, 0.025), (0.15, 0.025), (0.65, 0.07), (0.78, 0.06), (0.8, 0)]
write_grid("club", [club_section(*section) for section in club], [0.5, 0.3, 0.14, 1])
sabre = [(-0.12, 0, 0), (-0.11, 0.02, 0.02), (0.1, 0.02, 0.02), (0.1, 0.12, 0.03),
         (0.13, 0.12, 0.03), (0.13, 0.035, 0.01), (0.45, 0.04, 0.01), (0.7, 0.05, 0.01),
         (0.9, 0.06, 0.01), (1.1, 0, 0)]
write_grid("sabre", [sabre_section(*section) for section in sabre], [0.8, 0.62, 0.25, 1])
write_grid("link", [wire((step + 0.5) * math.pi / 4) for step in range(9)], [0.6, 0.62, 0.66, 1])
write_grid("mace", [parallel(row) for row in range(9)], [0.75, 0.45, 0.15, 1])
