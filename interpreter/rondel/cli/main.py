"""Finds the command, runs it, and turns every failure into a message and an exit status.

A command fails by raising RondelError (status 1) or UsageError (status 2), or with `context.exit(1)` once it
has shown its own result.
"""

from __future__ import annotations

import codecs
import gc
import io
import os
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn, TextIO

import click

from rondel.base.diagnostics import Diagnostic, Fault, RondelError, UsageError, explained
from rondel.cli.windows import expand_paths, is_closed_pipe

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
_YOUNG_OBJECTS = 50_000
"""Loading makes few objects that are garbage, so searching after each 700 is a waste."""

_NEGATIVE = re.compile(r"-([\d( ]|[dD][\d%fF(]|[a-z]+\()")
_PURPOSES = {
    "Start": ("workbench", "new", "import", "export"),
    "Write": ("check", "test", "show", "explain", "fmt"),
    "Play": ("run", "play", "roll"),
    "Balance": ("odds", "sim", "compare", "coach", "price"),
    "Share": ("doc", "diff", "pack", "add", "update", "remove", "fetch"),
    "Connect": ("lsp", "completion"),
}
"""Each is a file in `commands`."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name for names in _PURPOSES.values() for name in names)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        longest = max(map(len, self.list_commands(ctx)))
        for purpose, names in _PURPOSES.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(purpose):
                formatter.write_dl(
                    [(f"{each.name:{longest}}", each.get_short_help_str(80)) for each in commands]
                )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"rondel.cli.commands.{cmd_name}").command
        command.name = cmd_name
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, *rest = args
        command = self.get_command(ctx, name)
        if command is None:
            if ctx.resilient_parsing:
                return None, None, rest
            raise _no_such_command(name, self.list_commands(ctx))
        if any(parameter.name == "target" for parameter in command.params):
            # A space keeps a dice expression such as `-d4` from being read as an option.
            rest = [f" {word}" if _NEGATIVE.match(word) else word for word in rest]
        if not ctx.resilient_parsing:
            _tell_of_repeats(command, rest)
            rest = expand_paths(command, rest)
        return name, command, rest


def _tell_of_repeats(command: click.Command, args: list[str]) -> None:
    """The last value wins, so that a script can override an earlier one, but not in silence."""
    with suppress(click.UsageError):
        _, _, given = command.make_parser(click.Context(command)).parse_args([*args])
        for option in dict.fromkeys(given):
            takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if takes_one and given.count(option) > 1:
                click.echo(f"`{option.opts[-1]}` takes one value, so only the last counts.", err=True)


def _no_such_command(name: str, names: list[str]) -> UsageError:
    from rondel.base.suggest import closest, did_you_mean, listing

    hint = did_you_mean(closest(name, names)) or f"The commands are {listing(names, most=len(names))}."
    return UsageError(Diagnostic("usage", f"There is no command `{name}`.", hint=hint))


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="New here? Try `rondel workbench`, `rondel new my_pack` or `rondel odds 4d6kh3`.",
)
@click.version_option(package_name="rondel", message="rondel %(version)s")
def rondel() -> None:
    """Check, play, test and print tabletop combat rules, and work out their odds."""


def main() -> NoReturn:
    try:
        gc.set_threshold(_YOUNG_OBJECTS)
        _prepare_streams()
        # Exact chances can have more digits than Python converts by default. The rules' own are limited.
        sys.set_int_max_str_digits(0)
        # Or a worker that is spawned, as on Windows and macOS, would run modules from a stranger's pack.
        os.environ["PYTHONSAFEPATH"] = "1"
        status = invoke(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except OSError as error:
        status = PIPE_CLOSED if is_closed_pipe(error) else FAILED
        _flush_or_drop(sys.stdout)
        if status == FAILED:
            with suppress(OSError):
                _report([_refused(error)], as_json=False)
    # There is nothing left to tidy, and Python would show a traceback for a Ctrl-C as it shuts down.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _flush_or_drop(sys.stdout)
    _flush_or_drop(sys.stderr)
    gc.freeze()  # Or Python would search all that is left for garbage as it ends.
    sys.exit(status)


def _prepare_streams() -> None:
    """A closed stream is empty, or goes nowhere. Opened in this order, each takes its usual number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        _prefer_utf_8(sys.stdin)


def _prefer_utf_8(stream: io.TextIOWrapper) -> None:
    """A file of answers is in UTF-8, whatever the system's code page. Bytes that are not are read in that."""
    code_page = stream.encoding

    def reread(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeDecodeError)
        return error.object[error.start : error.end].decode(code_page, "replace"), error.end

    codecs.register_error("code-page", reread)
    stream.reconfigure(encoding="utf-8-sig", errors="code-page")


def _flush_or_drop(stream: TextIO | None) -> None:
    """Python flushes once more as it ends, and would complain of what cannot be written."""
    if stream:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def invoke(args: Sequence[str]) -> int:
    """Run a command line, and give its exit status."""
    as_json = "--json" in (args[: args.index("--")] if "--" in args else args)
    try:
        if "_RONDEL_COMPLETE" in os.environ:
            rondel.main(args, "rondel")
        with rondel.make_context("rondel", [*args] or ["--help"]) as context:
            rondel.invoke(context)
        return 0
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.Abort:
        return INTERRUPTED
    except Exception as error:
        if is_closed_pipe(error):
            raise
        # Python 3.11 wraps a Ctrl-C that comes while a class is being made.
        if isinstance(error.__cause__, KeyboardInterrupt):
            return INTERRUPTED
        _report(_explain(error), as_json)
        return MISUSED if isinstance(error, UsageError | click.UsageError) else FAILED


def _explain(error: Exception) -> Sequence[Diagnostic]:
    match error:
        case click.ClickException():
            context = getattr(error, "ctx", None)
            hint = f"See `{context.command_path if context else 'rondel'} --help`."
            return [Diagnostic("usage", error.format_message(), hint=hint)]
        case OSError():
            return [_refused(error)]
    hint = "Please report it, with the command and your rules. Set RONDEL_DEBUG=1 to see where it happened."
    if os.environ.get("RONDEL_DEBUG") and not isinstance(error, RondelError | Fault | MemoryError):
        raise error
    return explained(error, hint)


def _refused(error: OSError) -> Diagnostic:
    subject = f"`{error.filename}`" if error.filename else "The system refused"
    return Diagnostic("system", f"{subject}: {error.strerror or error}.")


def _report(diagnostics: Sequence[Diagnostic], as_json: bool) -> None:
    from rondel.cli.documents import print_json
    from rondel.cli.problems import show_problems
    from rondel.views.documents import diagnostics_json

    if as_json:
        print_json(diagnostics_json(diagnostics))
    else:
        show_problems(diagnostics, err=True)
