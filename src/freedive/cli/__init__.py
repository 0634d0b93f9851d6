"""The `freedive` command. It parses, calls and prints, and imports the rest only when called."""

import gc
import io
import os
import signal
import sys

import typer

from freedive.cli import jobs, ml, nlp, start
from freedive.errors import InputError, MissingExtraError

app = typer.Typer(
    name="freedive",
    help="Label documents from rules of thumb.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(jobs.label)
app.command()(jobs.predict)
app.command()(jobs.suggest)
app.command()(jobs.workbench)
app.command()(start.start)
app.add_typer(ml.app, name="ml")
app.add_typer(nlp.app, name="nlp")


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    if version:
        from freedive import __version__

        print(f"freedive {__version__}")
        raise typer.Exit


def main() -> None:
    """Run the command. A user's mistake gives one message and exit status 2."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # clean up, as for ^C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as rules files are, whatever the locale
    gc.set_threshold(1_000_000)  # imports make many objects and no garbage
    try:
        try:
            app()
        finally:
            gc.freeze()  # or Python searches them all again at exit
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        # Python would complain at exit, when it flushes the stream again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (InputError, MissingExtraError, OSError) as error:
        named = isinstance(error, OSError) and error.filename and error.strerror
        message = f"{error.filename}: {error.strerror}." if named else error  # type: ignore[union-attr]
        print(f"freedive: {message}", file=sys.stderr)
        sys.exit(2)
