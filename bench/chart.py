"""Draws ratios as an SVG chart: a line for each row, on a logarithmic scale."""

import math
from html import escape

WIDTH, LEFT, RIGHT, TOP, LINE = 760, 250, 20, 50, 17
TICKS = (0.5, 1, 2, 5, 10, 20, 50, 100)
MARKS = {"pyarrow": "#e69f00", "the best peer": "#0072b2"}


def position(ratio):
    least, most = TICKS[0], TICKS[-1]
    share = math.log(min(max(ratio, least), most) / least) / math.log(most / least)
    return round(LEFT + share * (WIDTH - LEFT - RIGHT))


def text(x, y, words, anchor="start", weight="normal"):
    style = f'text-anchor="{anchor}" font-weight="{weight}"'
    return f'<text x="{x}" y="{y + 4}" {style}>{escape(words)}</text>'


def line(x1, y1, x2, y2, colour):
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{colour}"/>'


def dot(x, y, colour, radius):
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}"/>'


def draw(groups):
    """`groups` maps a title to its rows, and each row's name to a ratio for each of MARKS."""
    height = TOP + LINE * sum(len(rows) + 1 for rows in groups.values())
    parts = [text(10, 14, "nock's speed over that of", weight="bold")]
    for index, (peer, colour) in enumerate(MARKS.items()):
        x = LEFT + 110 * index
        parts += [dot(x, 14, colour, 5), text(x + 10, 14, peer)]
    for tick in TICKS:
        x = position(tick)
        parts.append(text(x, TOP - 14, f"{tick}x", "middle"))
        parts.append(line(x, TOP - 4, x, height, "#000" if tick == 1 else "#ddd"))
    y = TOP
    for title, rows in groups.items():
        parts.append(text(10, y, title, weight="bold"))
        for name, ratios in rows.items():
            y += LINE
            places = list(map(position, ratios))
            parts += [text(20, y, name), line(position(1), y, places[0], y, "#aaa")]
            parts += [dot(x, y, *mark) for x, mark in zip(places, zip(MARKS.values(), (6, 4)))]
        y += LINE
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}">',
            f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
            '<g font-family="sans-serif" font-size="12">',
            *parts,
            "</g></svg>\n",
        ]
    )
