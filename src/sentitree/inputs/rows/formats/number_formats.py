"""A workbook's numbers and dates as their formats show them, which openpyxl does not do."""

import re
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal

from sentitree.inputs.rows.formats.objects import as_cell

_DIGITS = 15  # that a spreadsheet keeps
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_QUOTED = r'"[^"]*+"|\\.'
_LAYOUT = r"[_*].|\[(?![$<>=])[^\]]*+\]"  # padding and colours
_TOKEN = re.compile(rf"{_QUOTED}|{_LAYOUT}|\[[^\]]*+\]|.", re.DOTALL)
# Digits with text around them, or a whole number with text inside, as in 000-0000.
_UNDERSTOOD = re.compile(r"[t%]*+([0#?][0#?t]*+|([0#?]++(,[0#?]++)*+)?(\.[0#?]*+)?)[t%]*+")


def shown(value: object, number_format: str) -> str:
    """Dates are written year first. Any format that is not understood counts as General."""
    if isinstance(value, date):
        parts = {token.lower() for token in _TOKEN.findall(number_format)}
        if parts & set("ymdhs") == set("ym"):
            return f"{value:%Y-%m}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return as_cell(value)
    general = str(value) if isinstance(value, int) else f"{value:.{_DIGITS}g}"
    return _formatted(Decimal(general), number_format) or general


def _formatted(number: Decimal, number_format: str) -> str | None:
    sections: list[list[str]] = [[]]  # for positive numbers, negative ones, and zero
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        elif not re.fullmatch(_LAYOUT, token):
            sections[-1].append(token)
    tokens, sign = sections[0], ""
    if number < 0 and len(sections) > 1:
        tokens = sections[1]
    elif number < 0:
        sign = "-"
    elif number == 0 and len(sections) > 2:
        tokens = sections[2]
    shape = "".join(map(_role, tokens))
    is_conditional = bool(re.search(r"\[[<>=]", number_format))
    if is_conditional or not (number.is_finite() and _UNDERSTOOD.fullmatch(shape)):
        return None
    texts = list(map(_literal, tokens))
    if places := [at for at, role in enumerate(shape) if role in "0#?,."]:
        scaled = abs(number) * 100 ** shape.count("%")
        for at, digits in zip(places, _digits(scaled, [shape[at] for at in places]), strict=True):
            texts[at] = digits
        if not any(texts[at].strip("0,.") for at in places):  # rounded to zero
            sign = ""
    return sign + "".join(texts).strip()


def _role(token: str) -> str:
    """A digit's place or a mark as itself, t for text, and x for what is not understood."""
    if token in "0#?,.%":
        return token
    is_code = len(token) == 1 and token.isascii() and (token.isalnum() or token in "/@")
    return "x" if is_code else "t"


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, and its country's code
        return token[2:-1].partition("-")[0]
    return token[1:] if token.startswith("\\") else token.removeprefix('"').removesuffix('"')


def _digits(number: Decimal, places: list[str]) -> list[str]:
    """The text of each of `places`, which are 0, #, ?, commas and the point."""
    before, point, after = "".join(places).partition(".")
    rounded = _ROUNDING.quantize(number, Decimal(10) ** -len(after))
    whole, _, fraction = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(before.count("0"))
    fraction = fraction.rstrip("0").ljust(after.count("0"), "0")
    if point or "," in before:
        if "," in before:
            whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole)
        return [whole + point + fraction, *[""] * (len(places) - 1)]
    # The digits fill the places from the right, and the first place takes all that are left.
    padded = whole.rjust(len(places))
    first = len(padded) - len(places) + 1
    return [digits.strip() for digits in (padded[:first], *padded[first:])]
