"""`rondel price`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rondel.cli import lab_output
from rondel.cli.documents import print_csv, print_json
from rondel.cli.lab_options import check_options, lab_options
from rondel.cli.main import FAILED, INTERRUPTED
from rondel.cli.options import set_option
from rondel.cli.problems import show_problems
from rondel.cli.terminal import Styled, echo, paragraph
from rondel.views import pricing as view

if TYPE_CHECKING:
    from rondel import Pricing


@click.command(short_help="Say what each tag or piece of gear is worth.")
@click.argument("pack", default=".", type=click.Path(readable=False), metavar="[PACK]")
@click.option(
    "--vary",
    multiple=True,
    metavar="TAGS",
    help="Price these in place of the pack's own, such as 'Keen, Bleed 1..3' or 'every weapon'. "
    "Brackets keep several tags together. May be repeated.",
)
@set_option
@lab_options("2,000 for each tag")
@click.pass_context
def command(
    context: click.Context,
    pack: str,
    vary: tuple[str, ...],
    values: dict[str, str],
    runs: int | None,
    precision: float | None,
    seed: int | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    as_csv: bool,
    output: Path | None,
    html: Path | None,
    pictures: Path | None,
) -> None:
    """Say what each tag or piece of gear is worth, in its game's proving ground.

    PACK is a bundled pack's name, a folder, a zip or a file of rules; by default, this folder. Its
    tags are priced, or if it has none, its things.
    """
    from rondel import load

    as_csv = as_csv or output is not None
    check_options(as_json, as_csv, jobs, scheduler)
    rules = load(pack)
    with lab_output.progress_bar() as progress:
        pricing = rules.price(
            vary,
            values,
            runs=runs,
            precision=precision,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if html or pictures:
        lab_output.write_files(html, pictures, pricing)
    if as_json:
        print_json(view.pricing_json(pricing, pack))
    elif as_csv:
        print_csv(view.pricing_rows(pricing), output)
    else:
        _show(pricing)
    if not as_json:
        show_problems(list(dict.fromkeys(p for each in pricing.prices for p in each.failure)), err=True)
    if pricing.interrupted or any(each.failure or each.method == "failed" for each in pricing.prices):
        context.exit(INTERRUPTED if pricing.interrupted else FAILED)


def _show(pricing: Pricing) -> None:
    for name, ground in pricing.grounds.items():
        echo(Styled(name, "bold"))
        paragraph(" ".join(view.ground_lines(ground)), style="dim")
        echo()
        for price in view.ranked(pricing, name):
            paragraph(view.sentence(price, ground), Styled(f"  {price.tag}: ", "bold"))
            for remark in view.remarks(price, ground):
                paragraph(remark, "    ", "dim")
        echo()
    for line in view.methods(pricing):
        paragraph(line, style="dim")
