"""Arithmetic, read as a syntax tree and never run as code."""

import ast
import math
import operator
import re
from decimal import Decimal
from typing import Any

from simpleeval import InvalidExpression, SimpleEval

from sayonce.domain.evidence import Passage
from sayonce.research.tools.tool import Arguments, Tool, ToolError, taking, text_argument

_LONGEST = 200
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "$": "", "€": "", "£": ""})
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_PERCENT = re.compile(r"(\d+(?:\.\d+)?)\s*%(?:(\s*of\b)|(?!\s*[\d(]))")
_ADDED_PERCENT = re.compile(r"[\d)]\s*[+-]\s*[\d.]+\s*%(?!\s*(?:of\b|[*x\d(]))")
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,  # it overflows at once, where ** would work on a huge integer
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_NODES = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, *_OPERATORS)


def _round(value: float, places: int = 0) -> float:
    """Halves go up, as a reader expects."""
    return float(Decimal(f"{value:.15g}").quantize(Decimal(1).scaleb(-places), "ROUND_HALF_UP"))


_FUNCTIONS: dict[str, Any] = {"abs": abs, "min": min, "max": max, "round": _round} | {
    name: getattr(math, name) for name in ("sqrt", "log", "log10", "exp", "floor", "ceil")
}


def calculate(expression: str) -> Decimal:
    """To 15 digits, so that 0.1 + 0.2 is 0.3."""
    if len(expression) > _LONGEST:
        raise ToolError(f"The expression is over {_LONGEST} characters.")
    text = _GROUPED.sub(lambda number: number[0].replace(",", ""), expression.translate(_SIGNS))
    if _ADDED_PERCENT.search(text):
        raise ToolError("Say what the percentage is of, as in 80 + 15% of 80.")
    text = _PERCENT.sub(lambda share: f"({share[1]} / 100){' *' * bool(share[2])}", text)
    text = re.sub(r"(?<=[\d)])\s*x\s*(?=[\d(])", " * ", text).strip(" =")
    try:
        tree = ast.parse(text, mode="eval")
        if not all(map(_is_arithmetic, ast.walk(tree))):
            raise SyntaxError
        # Or any figure that a model makes up could be passed off as a result.
        if not any(isinstance(node, ast.BinOp | ast.Call) for node in ast.walk(tree)):
            raise ToolError("That is a number, and no calculation.")
        evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, {"pi": math.pi, "e": math.e})
        value = evaluator.eval(text, tree.body)
        if not math.isfinite(value):
            raise OverflowError
    except (SyntaxError, InvalidExpression, TypeError):
        raise ToolError(f"Use only numbers, + - * / ^ and {', '.join(_FUNCTIONS)}.") from None
    except ZeroDivisionError:
        raise ToolError("That divides by zero.") from None
    except (ArithmeticError, ValueError):
        raise ToolError("That has no result, or too large a one.") from None
    return Decimal(value if isinstance(value, int) else f"{value + 0:.15g}")


def _is_arithmetic(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return type(node.value) in (int, float)
    return isinstance(node, _NODES)


def as_passage(expression: str, result: str) -> Passage:
    return Passage(title="Calculation", place=expression, text=f"{expression} = {result}")


async def _run(arguments: Arguments) -> list[Passage]:
    expression = " ".join(text_argument(arguments, "expression").split()).strip(" =")
    return [as_passage(expression, f"{calculate(expression):f}")]


CALCULATOR = Tool(
    "calculator",
    "Works out arithmetic: sums, products, percentages, powers and roots.",
    taking("expression", "Numbers and operators, as in (12 + 3) * 1.5"),
    _run,
    "calculator",
)
