import click


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Many editors pass it.
@click.pass_context
def command(context: click.Context) -> None:
    """Serve an editor: errors, completion, rename and more.

    The editor starts this itself, and speaks the Language Server Protocol over standard input and output.
    """
    from rondel.lsp.server import serve

    context.exit(serve())
