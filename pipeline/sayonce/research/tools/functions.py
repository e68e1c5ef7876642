"""A user's own typed functions, from a Python file."""

import asyncio
import functools
import hashlib
import importlib.util
import inspect
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, get_type_hints

from fastmcp.tools import FunctionTool

from sayonce.errors import SayonceError
from sayonce.research.tools.adapter import adapted
from sayonce.research.tools.tool import Kit, ToolError, failure_of
from sayonce.text.words import capitalised


@dataclass(frozen=True)
class FunctionFile:
    name: str
    title: str
    """What a footnote calls it."""
    description: str
    tools: tuple[FunctionTool, ...]

    @property
    def kit(self) -> Kit:
        tools = tuple(adapted(tool, self.title, tool.name) for tool in self.tools)
        return Kit(self.name, self.description, "functions", tools)


def read_file(file: Path) -> FunctionFile:
    module = _load(file)
    if not (functions := _public_functions(module)):
        raise SayonceError(f"{file} defines no function whose name starts without an underscore.")
    return FunctionFile(
        name=file.stem,
        title=str(getattr(module, "TITLE", "") or capitalised(file.stem.replace("_", " "))),
        description=inspect.getdoc(module) or "",
        tools=tuple(_described(function, file) for function in functions),
    )


def _load(file: Path) -> ModuleType:
    path = file.expanduser().resolve()
    # Under a name of its own, or a file called json.py would replace the real one.
    name = f"sayonce_tools_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not (path.is_file() and spec and spec.loader):
        raise SayonceError(f"{file} is not a Python file. Check the path.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:  # last, so that the files beside it hide no library
        sys.path.append(str(path.parent))
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise SayonceError(f"{file} cannot be loaded: {type(error).__name__}: {error}.") from error
    return module


def _public_functions(module: ModuleType) -> list[Callable[..., Any]]:
    """Those in `__all__`, or else those that the file defines without a leading underscore."""
    names = getattr(module, "__all__", None) or [
        name
        for name, value in vars(module).items()
        if not name.startswith("_") and getattr(value, "__module__", None) == module.__name__
    ]
    values = (getattr(module, name, None) for name in names)
    return [v for v in values if callable(v) and inspect.isroutine(inspect.unwrap(v))]


def _awaitable(function: Callable[..., Any]) -> Callable[..., Any]:
    """A plain function gets a thread that nothing waits for, so that one that hangs is left."""

    def work(future: Future[Any], /, *given: Any, **named: Any) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*given, **named))
            except (Exception, SystemExit) as error:
                future.set_exception(ToolError(failure_of(error)))

    @functools.wraps(function)
    async def call(*given: Any, **named: Any) -> Any:
        future: Future[Any] = Future()
        threading.Thread(target=work, args=(future, *given), kwargs=named, daemon=True).start()
        result = await asyncio.wrap_future(future)
        return await result if inspect.isawaitable(result) else result

    call.__annotations__ = get_type_hints(inspect.unwrap(function), include_extras=True)
    return call


def _described(function: Callable[..., Any], file: Path) -> FunctionTool:
    try:
        return FunctionTool.from_function(_awaitable(function), output_schema=None)
    except Exception as error:  # pydantic has many ways to refuse a type
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise SayonceError(
            f"{function.__name__} in {file} cannot be a tool: {cause}. "
            "Give it parameters of JSON's types, or start its name with an underscore."
        ) from error
