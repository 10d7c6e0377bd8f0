"""The chart of docs/performance.md."""

from html import escape

_WIDTH, _LABELS, _LONGEST = 720, 250, 400
_BAR, _GAP, _TOP = 16, 14, 44
_OURS, _OTHERS = "#1a7f64", "#a8b0b8"


def bar_chart(title, groups):
    """SVG. Each group has its own linear scale, and its first bar is ours."""
    parts, y = [_text(16, 26, title, 'font-weight="bold"')], _TOP
    for group, bars in groups.items():
        parts.append(_text(16, y + 12, group))
        for place, (name, value) in enumerate(bars.items()):
            length = max(1, round(_LONGEST * value / max(bars.values())))
            parts += [
                _text(_LABELS - 8, y + 12, name, 'text-anchor="end"'),
                f'<rect x="{_LABELS}" y="{y + 1}" width="{length}" height="{_BAR - 2}" '
                f'fill="{_OTHERS if place else _OURS}"/>',
                _text(_LABELS + length + 6, y + 12, f"{value:,.{int(value < 100)}f}"),
            ]
            y += _BAR
        y += _GAP
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{y}" '
        'font-family="sans-serif" font-size="13">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


def _text(x, y, text, more=""):
    return f'<text x="{x}" y="{y}" {more}>{escape(text)}</text>'
