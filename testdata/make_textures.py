#!/usr/bin/env python3
"""Draws road.png and hemp.png beside this file. Both tile from left to right."""

import math
import struct
import zlib
from collections.abc import Callable
from pathlib import Path

Color = tuple[int, int, int]


def road(u: float, v: float) -> Color:
    """Asphalt with kerbs and a dashed centre line."""
    from_edge = min(v, 1 - v)
    if from_edge < 0.125:
        return (214, 58, 48) if u % 0.5 < 0.25 else (240, 240, 235)
    if from_edge > 0.46 and u < 0.5:
        return (245, 205, 80)
    return (92, 96, 104)


def hemp(u: float, v: float) -> Color:
    """Three twisted strands. It tiles from top to bottom too, to go around a tube."""
    light = 0.45 + 0.55 * math.sin(math.pi * ((3 * (u + v)) % 1))
    return (round(232 * light), round(190 * light), round(128 * light))


def write_png(name: str, width: int, height: int, paint: Callable[[float, float], Color]) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    rows = bytearray()
    for y in range(height):
        rows.append(0)  # No filter.
        for x in range(width):
            rows.extend(paint((x + 0.5) / width, (y + 0.5) / height))
    Path(__file__).with_name(name).write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(rows, 9))
        + chunk(b"IEND", b"")
    )


if __name__ == "__main__":
    write_png("road.png", 64, 64, road)
    write_png("hemp.png", 48, 48, hemp)
