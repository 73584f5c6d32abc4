"""A formula within a sentence, from MathML or TeX, as a line of plain characters."""

import re
from html.entities import html5
from typing import Any

_DEEPEST = 50
_JOINTS = {"mfrac": "/", "msup": "^"}
_COMMAND = re.compile(r"\\(?:up|var)?([A-Za-z]+)|\\(.)", re.DOTALL)
_PART = r"\{([^{}]*+)\}"
_FRACTION = re.compile(rf"\\[dt]?frac\s*{_PART}\s*{_PART}")
# Most commands have the name of an HTML entity; not these.
_SYMBOLS = {"sqrt": "√", "cdot": "·", "infty": "∞", "to": "→", "partial": "∂", "neq": "≠", "ldots": "…", "circ": "°"}
_SILENT = re.compile(r"\\(math\w+|text\w*|operatorname|boldsymbol|left|right|[bB]igg?|hat|tilde|dot|rm|bf|it)\b")


def from_mathml(element: Any, depth: int = 0) -> str:
    name = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
    if not name:  # an entity
        return html5.get(f"{element.name};", "")
    if name.startswith("annotation") or depth > _DEEPEST:
        return ""
    parts = [from_mathml(child, depth + 1) + (child.tail or "").strip() for child in element]
    if name in _JOINTS and len(parts) == 2:
        return _JOINTS[name].join(map(_bracketed, parts))
    if name == "mfenced":
        return element.get("open", "(") + ",".join(parts) + element.get("close", ")")
    text = (element.text or "").strip() + "".join(parts)
    return "√" + _bracketed(text) if name == "msqrt" else " " if name == "mspace" else text


def from_tex(source: str) -> str:
    """PubMed Central wraps each formula in a document of its own."""
    formula = source.rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0]
    formula = _FRACTION.sub(lambda found: "/".join(map(_bracketed, found.groups())), _SILENT.sub("", formula))
    return re.sub(r"[${}_]", "", _COMMAND.sub(_symbol, formula)).strip()


def _symbol(command: re.Match[str]) -> str:
    if name := command[1]:
        return _SYMBOLS.get(name) or html5.get(f"{name};") or (name if len(name) <= 3 else " ")
    return command[2] if command[2] in "%&#" else " "


def _bracketed(part: str) -> str:
    return f"({part})" if re.search(r".[-+−=/ ]", part) else part
