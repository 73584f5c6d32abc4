"""An id as a spreadsheet's number format shows it: 123 in the format "PMC"0 is PMC123.

Only what spells an id counts: digit places and literal text. Thousands separators, which differ by country, are left
out, and digits that the format would round away are kept, since two ids must not become one.
"""

import functools
import re
from decimal import Decimal

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|[Ee][+-]|.', re.IGNORECASE | re.DOTALL)
_PLACES = ("0", "#", "?")
# Percentages, exponents, fractions and conditions belong to quantities.
_QUANTITY = re.compile(r"%|[Ee][+-]|\?|\[[<>=].*")


def plain_number(value: float) -> str:
    """With the 15 digits that a spreadsheet keeps of a fraction, and no exponent."""
    if isinstance(value, int):
        return str(value)
    return format(Decimal(repr(value) if value.is_integer() else f"{value:.15g}").normalize(), "f")


def shown_number(value: float, number_format: str) -> str:
    sections = _sections(number_format)
    has_own_sign = value < 0 and len(sections) > 1 and "@" not in sections[1]
    tokens, digits = sections[has_own_sign], plain_number(abs(value))
    sign = "-" * (value < 0 and not has_own_sign)
    if any(token.lower() in ("general", "@") for token in tokens):
        return sign + _with_value(tokens, digits)
    if not set(tokens) & set(_PLACES) or any(map(_QUANTITY.fullmatch, tokens)):
        return plain_number(value)
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, _, fraction = digits.partition(".")
    if not set(tokens[:point]) & set(_PLACES):
        tokens, point = (*tokens[:point], "#", *tokens[point:]), point + 1
    before = _filled(tokens[:point][::-1], whole.lstrip("0")[::-1])[::-1]
    before = [piece[::-1] if token in _PLACES else piece for token, piece in zip(tokens, before, strict=False)]
    after = _filled(tokens[point + 1 :], fraction)
    if fraction and not set(tokens[point:]) & set(_PLACES):
        last = max(place for place, token in enumerate(tokens) if token in _PLACES)
        before[last] += f".{fraction}"
    elif point < len(tokens):
        before.append(".")
    return (sign + "".join(before + after)).strip()


def shown_text(text: str, number_format: str) -> str:
    tokens = _sections(number_format)[-1]
    return _with_value(tokens, text) if "@" in tokens else text


@functools.lru_cache(maxsize=256)
def _sections(number_format: str) -> list[tuple[str, ...]]:
    """The tokens for positive numbers, negative ones, zero and text, as far as they are given."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return list(map(tuple, sections))


def _with_value(tokens: tuple[str, ...], value: str) -> str:
    return "".join(value if token.lower() in ("general", "@") else _literal(token) for token in tokens).strip()


def _filled(tokens: tuple[str, ...], digits: str) -> list[str]:
    """A piece per token. Each place takes a digit, and the last takes all that are left."""
    pieces = list(map(_literal, tokens))
    places = [place for place, token in enumerate(tokens) if token in _PLACES]
    for number, place in enumerate(places):
        taken = digits[number:] if place == places[-1] else digits[number : number + 1]
        pieces[place] = taken or "0" * (tokens[place] == "0")
    return pieces


def _literal(token: str) -> str:
    """Colours, padding and thousands separators give nothing; [$PMC-409] is a currency, or any other prefix."""
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in '"\\':
        return token[1:-1] if token[0] == '"' else token[1:]
    return "" if token[0] in "[_*," else token
