"""What the commands show while and after they run."""

import contextlib
import sys
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.text import Text

from distcheck.frontends.cli.streams import writing_output
from distcheck.reporting.text import one_line, visible


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Leave it to `writing_output`, since rich would exit."""
        raise BrokenPipeError


def show(text: Text | str) -> None:
    with writing_output():
        _Console(soft_wrap=True).print(Text(visible(text)) if isinstance(text, str) else text)


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[int, int, str], None]]:
    """Yields a function to call with the checks done, their total and a name. It draws only on a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda done, total, name: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda done, total, name: bar.update(
            task, completed=done, total=total, description=one_line(name, 40)
        )
