"""Reads TOML into frozen models, and turns whatever is wrong into one line that names the fix."""

import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from grader.refusal import Refusal
from grader.text import printable

# Pydantic speaks of Python's types; a teacher wrote TOML.
_EXPECTED = {
    "bool_type": "should be true or false, without quotes",
    "decimal_parsing": "should be a number such as 1.5",
    "decimal_type": "should be a number such as 1.5",
    "dict_type": "should be a table",
    "float_type": "should be a number such as 1.5, without quotes",
    "int_type": "should be a whole number, without quotes",
    "model_type": "should be a table",
    "string_too_short": "should be some text",
    "string_type": "should be text in quotes",
    "tuple_type": "should be a list in [brackets]",
}


class Table(BaseModel):
    """A table in which an unknown key is an error, so that no typo falls back on a default."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, str_strip_whitespace=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}; {suggestion(key, cls.model_fields)}")
        return table


def suggestion(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    close = difflib.get_close_matches(word, choices, n=1) or difflib.get_close_matches(word.lower(), choices)
    if close:
        return f"did you mean {close[0]!r}?"
    return f"choose from: {', '.join(choices)}" if choices else "there are none to choose from"


def read_table[T: Table](model: type[T], file: Path) -> T:
    try:
        table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise Refusal(f"{file} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Refusal(f"{file} is not UTF-8 text; save it again with the encoding UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise Refusal(
            f'{file}: {error}; write each key once, as key = value, with values like "text", 1.5, true '
            "or 2030-09-25"
        ) from None
    return validated(model, table, file)


def validated[T: Table](model: type[T], table: dict[str, Any], file: Path) -> T:
    try:
        return model.model_validate(table)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in error["loc"])
    key = "".join(steps).removeprefix(".").removesuffix(".[key]")
    if error["type"] == "missing":
        problem = "is missing; add it"
    elif error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    else:
        expected = _EXPECTED.get(error["type"], error["msg"].removeprefix("Input "))
        given = error["input"]
        problem = f"{expected}, not {printable(repr(given) if isinstance(given, str) else str(given), 60)}"
    raise Refusal(f"{file}: {key}: {problem}" if key else f"{file}: {problem}")
