"""Tables of figures, drawn as one SVG."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape

_LEFT, _TOP, _WIDTH, _HEIGHT, _MARGIN = 104, 72, 78, 26, 16
_PALE, _DARK = (240, 246, 252), (8, 64, 129)


def heat_map(panels: Mapping[str, Sequence[Sequence[float]]], rows: Sequence[str], columns: Sequence[str]) -> str:
    """One panel per title, each shaded from its own lowest figure to its highest, which is bold."""
    panel_height = _TOP + len(rows) * _HEIGHT
    width, height = _LEFT + len(columns) * _WIDTH + _MARGIN, len(panels) * panel_height + _MARGIN
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="Helvetica, Arial, DejaVu Sans, sans-serif" font-size="12" text-anchor="middle">',
        f"<title>{escape('; '.join(panels))}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for number, (title, figures) in enumerate(panels.items()):
        lines += [
            f'<g transform="translate(0 {number * panel_height})">',
            *_panel(title, figures, rows, columns),
            "</g>",
        ]
    return "\n".join([*lines, "</svg>\n"])


def _panel(
    title: str, figures: Sequence[Sequence[float]], rows: Sequence[str], columns: Sequence[str]
) -> Iterator[str]:
    yield _text(_MARGIN, 28, title, 'text-anchor="start" font-size="14" font-weight="bold"')
    for column, name in enumerate(columns):
        parts = name.rsplit("_", 1) if len(name) > 11 else [name]
        for line, part in enumerate(reversed(parts)):
            yield _text(_LEFT + (column + 0.5) * _WIDTH, _TOP - 7 - 14 * line, part)
    low, high = min(map(min, figures)), max(map(max, figures))
    for row, (name, values) in enumerate(zip(rows, figures, strict=True)):
        top = _TOP + row * _HEIGHT
        yield _text(_LEFT - 8, top + 17, name, 'text-anchor="end"')
        for column, value in enumerate(values):
            left, depth = _LEFT + column * _WIDTH, (value - low) / (high - low or 1)
            colour = "".join(f"{round(a + depth * (b - a)):02x}" for a, b in zip(_PALE, _DARK, strict=True))
            yield f'<rect x="{left}" y="{top}" width="{_WIDTH - 2}" height="{_HEIGHT - 2}" fill="#{colour}"/>'
            style = f'fill="{"white" if depth > 0.65 else "black"}"' + ' font-weight="bold"' * (depth == 1)
            yield _text(left + _WIDTH / 2 - 1, top + 17, f"{value:.3f}", style)


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {style}>{escape(text)}</text>'
