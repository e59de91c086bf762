"""Turn modules.ptx into C at a quarter of its size, since every program carries it.

The text is cut into phrases, each followed by the number of a register or label, or by nothing.
A module is a row of pairs: the phrase's place in a table that all share, and a code for the
number. That is 0 for none, or else its distance from the last one after the same character,
plus 1, with the sign in the lowest bit. src/api/core/ptx.c is the way back.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

ONE_BYTE = 224
NUMBER = r"(?:(?<=%[rpf])|(?<=%r[ds])|(?<=%fd)|(?<=\bL))[1-9]\d*"


def pieces_of(module: str) -> list[tuple[str, str]]:
    return re.findall(rf"(.+?)(?:({NUMBER})|(?=;\n)|\Z)", module, re.DOTALL)


def encode(number: int) -> bytes:
    """Raises ValueError for a number that two bytes cannot hold."""
    high, low = divmod(number - ONE_BYTE, 256)
    return bytes([number] if number < ONE_BYTE else [ONE_BYTE + high, low])


def pack(pieces: list[tuple[str, str]], places: dict[str, int]) -> bytes:
    code = bytearray()
    last: Counter[str] = Counter()
    for phrase, digits in pieces:
        code += encode(places[phrase])
        distance = int(digits or 0) - last[phrase[-1]]
        code += encode(1 + 2 * abs(distance) - (distance < 0) if digits else 0)
        last[phrase[-1]] += distance if digits else 0
    return bytes(code)


def array(kind: str, name: str, numbers: Iterable[int]) -> str:
    return f"static const {kind} {name}[] = {{{','.join(map(str, numbers))}}};"


def render(ptx: str) -> str:
    texts = [".version" + text for text in ptx.split(".version")[1:]]
    modules = {re.findall(r"\.entry (\w+)", text)[0]: text for text in texts}
    pieces = {name: pieces_of(text) for name, text in modules.items()}
    counts = Counter(phrase for module in pieces.values() for phrase, _ in module)
    places = {phrase: place for place, (phrase, _) in enumerate(counts.most_common())}
    starts = [0]
    for phrase in places:
        starts.append(starts[-1] + len(phrase))
    lines = [
        array("char", "phrases", "".join(places).encode()),
        array("unsigned", "starts", starts),
    ]
    lines += [
        array("unsigned char", f"{name}_code", pack(pieces[name], places)) for name in modules
    ]
    lines.append("static const struct packed packed[CSL_KERNEL_COUNT] = {")
    lines += [
        f'[CSL_KERNEL_{n}] = {{"{n}", {n}_code, {len(text)}}},' for n, text in modules.items()
    ]
    return "\n".join([*lines, "};\n"])


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(render(Path(sys.argv[1]).read_text()))
