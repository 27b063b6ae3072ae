"""`rondel completion`."""

import click


@click.command(short_help="Print the script that completes commands in a shell.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, options and paths in a shell.

    \b
    In ~/.bashrc:                   eval "$(rondel completion bash)"
    In ~/.zshrc, after compinit:    eval "$(rondel completion zsh)"
    In ~/.config/fish/config.fish:  rondel completion fish | source
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    completer = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    script = completer(context.find_root().command, {}, "rondel", "_RONDEL_COMPLETE").source()
    # Click's script for fish would cut each path and description at its first comma.
    print(script.replace('string split "," ', 'string split --max 1 "," '))
