"""The calculator, and the calls that a writer marks inside a sentence."""

import datetime
from decimal import Decimal

import pytest

from sayonce.research.tools.calculator import calculate
from sayonce.research.tools.inline import fill_calls
from sayonce.research.tools.tool import ToolError

TODAY = datetime.date(2024, 1, 31)


@pytest.mark.parametrize(
    ("expression", "result"),
    {
        "0.1 + 0.2": "0.3",
        "$1,200 × 3 − 2^3 =": "3592",
        "15% of 80": "12",
        "80 * 15%": "12",
        "80 + 15% of 80": "92",
        "17 % 5": "2",
        "3 x 4": "12",
        "round(2.675, 2)": "2.68",
        "max(1, 200) + sqrt(16)": "204",
        "123456789123 * 987654321987": "121932631355968601347401",
    }.items(),
)
def test_arithmetic_as_people_write_it(expression, result):
    assert calculate(expression) == Decimal(result)


@pytest.mark.parametrize(
    "expression",
    [
        *("print(1)", "pi.real", "'a' * 9", "[1] * 9", "x = 1", "1; 2", "True + 1", "", "1,5 + 2"),
        *("9 ** 9 ** 9", "1e308 * 10", "1 / 0", "sqrt(-1)", "round(1, 10**9)", "1+" * 200 + "1"),
        *("1969", "-1969", "100 + 15%", "abs", "1\0"),
    ],
)
def test_anything_else_is_refused(expression):
    with pytest.raises(ToolError):
        calculate(expression)


@pytest.mark.parametrize(
    ("call", "result"),
    {
        "[Calculator(12 * 7.5)]": "90",
        r"\[Calculator(12 \* (3 + 4))\]": "84",
        "[Calculator(400 / 1400) → 0.5]": "0.29",
        "[Calculator(1 / 800)]": "0.0013",
        "[Calculator(1900 + 69)]": "1969",
        "[Calculator(1200 * 1000)]": "1,200,000",
        "[Date()]": "January 31, 2024",
        "[Date(+1 month)]": "February 29, 2024",
        "[date(2023-12-25 - 2 weeks)]": "December 11, 2023",
    }.items(),
)
def test_a_call_gives_way_to_its_result(call, result):
    filled = fill_calls(f"It comes to {call}, in all.\n", TODAY)
    assert filled.text == f"It comes to {result}, in all.\n"
    assert filled.passages[0].text.endswith(f"= {result}")


def test_results_are_in_the_articles_language():
    filled = fill_calls("Am [Date()] sind es [Calculator(24691 / 2)] Liter.", TODAY, "de")
    assert filled.text == "Am 31. Januar 2024 sind es 12.345,5 Liter."


def test_a_decimal_comma_is_read_and_an_ambiguous_number_is_not():
    text = "Es sind [Calculator(2,5 * 4)] Liter. Es sind [Calculator(1.200 * 3)] Euro."
    assert fill_calls(text, TODAY, "de").text == "Es sind 10 Liter."


def test_a_date_that_is_only_stated_vouches_for_nothing():
    assert fill_calls("On [Date(2019-03-01)].", TODAY) == ("On March 1, 2019.", ())


def test_code_and_links_are_left_alone():
    text = "Type `[Date()]`, or see [Date()](https://example.org).\n\n```\n[Date()]\n```\n"
    assert fill_calls(text, TODAY) == (text, ())


def test_a_sentence_whose_call_fails_is_cut():
    text = "Bees fly. Each has [Calculator(legs * 2)] knees. That is many. Wasps sting.\n\n"
    filled = fill_calls(f"{text}It is [Date(soon)].\n\nThe end.\n", TODAY)
    assert filled == ("Bees fly. Wasps sting.\n\nThe end.\n", ())
