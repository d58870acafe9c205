"""Going on past a failure, so that the rest of the work is kept, and failing at the end."""

from collections.abc import Iterator
from contextlib import contextmanager

from escapes.errors import EscapesError, InputError
from escapes.workspace.machine import explain


class Failures:
    def __init__(self) -> None:
        self._errors: list[tuple[str, Exception]] = []

    @contextmanager
    def kept(self, subject: str = "") -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._errors.append((subject, error))

    def raise_any(self) -> None:
        """Raises one error that names every failure. An error that we can't explain keeps its traceback."""
        subjects: dict[str, list[str]] = {}
        for subject, error in self._errors:
            if not isinstance(error, EscapesError | OSError):
                raise error
            message = explain(error) if isinstance(error, OSError) else str(error)
            subjects.setdefault(message, []).extend([subject] if subject else [])
        if subjects:
            kind = (
                InputError
                if all(isinstance(error, InputError) for _, error in self._errors)
                else EscapesError
            )
            raise kind("\n".join(_line(names, message) for message, names in subjects.items()))


def _line(subjects: list[str], message: str) -> str:
    names = ", ".join(sorted(set(subjects)))
    return message if names in message else f"{names}: {message}"
