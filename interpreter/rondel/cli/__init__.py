"""The `rondel` command. Each file in `commands` is one of its commands."""

try:
    from rondel.cli.main import main
except (KeyboardInterrupt, RuntimeError) as error:
    # Loading takes long enough for Ctrl-C to come first. Python 3.11 may wrap it, while it makes a class.
    if not isinstance(error.__cause__ or error, KeyboardInterrupt):
        raise
    raise SystemExit(130) from None

__all__ = ["main"]
