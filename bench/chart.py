"""A bar chart of the plans' gains, as SVG."""

from math import log2

COLOURS = ["#0072b2", "#56b4e9", "#009e73", "#e69f00", "#d55e00", "#cc79a7"]
LEFT, TOP, BAR, PER_DOUBLING = 230, 64, 9, 140


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}">{words}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height}" fill="{colour}"/>'


def render(gains: dict[tuple[str, str], float]) -> str:
    """gains is keyed by product and matrix. Bars start at 1x, on a logarithmic axis."""
    products = list(dict.fromkeys(product for product, _ in gains))
    matrices = list(dict.fromkeys(matrix for _, matrix in gains))
    group = BAR * (len(matrices) + 2)
    width, bottom = LEFT + 4 * PER_DOUBLING, TOP + group * len(products)
    parts = [box(0, 0, width, bottom + 24, "white")]
    parts.append(text(10, 20, "A plan's speed over cuSPARSE's best", size=15))
    for doubling in range(4):
        x = LEFT + doubling * PER_DOUBLING
        parts += [
            box(x, TOP - 6, 1, bottom - TOP, "#bbb"),
            text(x, bottom + 10, f"{2**doubling}x", "middle"),
        ]
    for m, matrix in enumerate(matrices):
        parts += [box(10 + 110 * m, 33, 10, 10, COLOURS[m]), text(25 + 110 * m, 42, matrix)]
    for (product, matrix), gain in gains.items():
        m = matrices.index(matrix)
        y = TOP + products.index(product) * group + m * BAR
        length = log2(gain) * PER_DOUBLING
        parts.append(box(LEFT + min(length, 0), y, max(abs(length), 1), BAR - 1, COLOURS[m]))
        parts.append(text(LEFT + max(length, 0) + 4, y + BAR - 1, f"{gain:.1f}", size=9))
    for p, product in enumerate(products):
        parts.append(text(LEFT - 8, TOP + p * group + BAR * 3.5, product, "end"))
    size = f'viewBox="0 0 {width} {bottom + 24}" width="{width}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([head, *parts, "</svg>\n"])
