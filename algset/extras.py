"""Optional dependencies. A missing one gets an error that names the extra that installs it."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports that an extra provides.

    >>> with needs("plot", "Plotting"):
    ...     import no_such_library
    Traceback (most recent call last):
    ModuleNotFoundError: Plotting needs no_such_library, which comes with algset's extra "plot". ...
    """
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "a library").partition(".")[0]
        raise ModuleNotFoundError(
            f'{purpose} needs {library}, which comes with algset\'s extra "{extra}". '
            f'To add it to the installed algset, run: pip install "algset[{extra}]"',
            name=error.name,
        ) from error
