"""Splits a file list into words, by the rules of Verilator's -f."""

import re
from pathlib import Path

from nttbench.errors import UsageError
from nttbench.files import read_text

_TOKEN = re.compile(
    r"""
      \#[^\n]* | //[^\n]* | /\*(?s:.*?)\*/ | \\\n | \s  # comments and spaces
    | (?P<open> /\* | "(?!(?:\\.|[^"\\\n])*+") )
    | (?P<word> (?: "(?:\\.|[^"\\\n])*+" | \\. | (?!/\*|\\\n)[^\s"] )++ )
    """,
    re.VERBOSE,
)
# Any other backslash stays, as in a path from Windows.
_QUOTE_OR_ESCAPE = re.compile(r"""\\([\s"'\\])|\"""")


def list_words(path: Path) -> list[str]:
    """The words of a list, without its comments and quotes. A single quote is a letter, as in 8'hff."""
    text = read_text(path)
    if "\0" in text:
        raise UsageError(f"{path} holds a NUL, so it is no file list; save it as UTF-8")
    words = []
    for token in _TOKEN.finditer(text):
        if token["open"]:
            line = text.count("\n", 0, token.start()) + 1
            hint = "; a list takes no wildcards" if token["open"] == "/*" else ""
            raise UsageError(f"{path}, line {line}: the {token['open']} is never closed{hint}")
        if token["word"]:
            words.append(_QUOTE_OR_ESCAPE.sub(lambda match: match[1] or "", token["word"]))
    return [word for word in words if word]
