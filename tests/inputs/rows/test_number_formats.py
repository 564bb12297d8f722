import random
from datetime import datetime

import pytest

from sentitree.inputs.rows.formats.number_formats import shown

ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (123, "00000", "00123"),
        (1.1, "0.00", "1.10"),
        (2.5, "0", "3"),
        (0.631, "0.#", "0.6"),
        (0.5, "#.00", ".50"),
        (0.25, "0%", "25%"),
        (12000, "#,###", "12,000"),
        (21341234, "00000\\-0000", "02134-1234"),
        (5551234, "000-0000", "555-1234"),
        (7, '"ID-"000', "ID-007"),
        (4, '0" stars; of 5"', "4 stars; of 5"),
        (-3, "0.0", "-3.0"),
        (-0.01, "0.0", "0.0"),
        (-1234, "#,##0_);[Red](#,##0)", "(1,234)"),
        (1, "+0;-0;0", "+1"),
        (0, '"yes";;"no"', "no"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (1234.5, ACCOUNTING, "$1,234.50"),
        (0.1 + 0.2, "General", "0.3"),
        (1234567890123456789, "General", "1234567890123456789"),
        (1234567, "0.00E+00", "1234567"),
        (1.5, "# ?/?", "1.5"),
        (12000, "#,", "12000"),
        (5, '[>3]"high";"low"', "5"),
        (12, "@", "12"),
        (True, "0.0", "true"),
        (datetime(2024, 1, 1), "mmm-yy", "2024-01"),
        (datetime(2024, 1, 2), "dd/mm/yyyy", "2024-01-02"),
    ],
)
def test_a_value_is_shown_in_its_format_or_else_as_it_is_stored(value, code, text):
    assert shown(value, code) == text


def test_random_numbers_agree_with_pythons_own_formats():
    rng = random.Random(1)
    codes = {"0.00": ".2f", "#,##0.000": ",.3f", "0.0%": ".1%", "0": ".0f", "000000.0": "08.1f"}
    for _ in range(500):
        value, code = rng.uniform(1, 10) * 10 ** rng.randint(-2, 7), rng.choice(list(codes))
        assert shown(value, code) == format(value, codes[code])


def test_no_format_is_an_error():
    rng = random.Random(1)
    for _ in range(3000):
        code = "".join(rng.choices('00##?,.%;"\\_*[]$-E/ x', k=rng.randrange(8)))
        assert shown(rng.choice([0, -1.5, 12345, 1e300, float("inf")]), code)
