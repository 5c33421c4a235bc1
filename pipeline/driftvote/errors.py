"""The one error that users are meant to read."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class DriftvoteError(Exception):
    """A fault that the user can mend. The message names the cause, the place and the way out."""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around the imports of an optional part."""
    try:
        yield
    except ImportError as error:
        raise DriftvoteError(
            f"This needs an extra ({error}). Install it with: pip install 'driftvote[{extra}]'"
        ) from None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a mistyped word, or else lists them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    names = list(by_folded.values())
    return f"The choices are {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."
