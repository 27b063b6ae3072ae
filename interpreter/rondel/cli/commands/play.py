"""`rondel play`."""

from __future__ import annotations

import click

from rondel.cli.options import json_option, seed_option, set_option, target_argument


@click.command(
    epilog="TARGET is FILE.rules, FILE.rules:Scenario, PACK:Scenario, or a saved fight's FILE.json."
)
@target_argument
@click.option(
    "--as",
    "players",
    multiple=True,
    metavar="NAME",
    help="Play this side or fighter, and leave the rest to the tactics. May be repeated; by default, all.",
)
@click.option(
    "--save", metavar="FILE", type=click.Path(readable=False), help="Keep the fight in this new file."
)
@click.option(
    "--own-dice/--rolled", default=None, help="Type in your real dice and cards, or have them rolled."
)
@click.option(
    "--ask-all/--skip-routine", default=None, help="Make even the choices that the game calls routine."
)
@click.option(
    "--rules", metavar="PATH", type=click.Path(readable=False), help="Where a saved fight's rules now are."
)
@set_option
@seed_option
@json_option
def command(
    target: str,
    players: tuple[str, ...],
    save: str | None,
    own_dice: bool | None,
    ask_all: bool | None,
    rules: str | None,
    values: dict[str, str],
    seed: int | None,
    as_json: bool,
) -> None:
    """Fight a scenario yourself, with a map, undo and save."""
    from rondel.api.fights import SaveFile, is_save
    from rondel.api.targets import find_scenario
    from rondel.cli.documents import print_json
    from rondel.cli.table.keeper import Keeper
    from rondel.cli.table.sitting import Sitting
    from rondel.views.matches import match_json

    opened = SaveFile(target) if is_save(target) else None
    if opened:
        if values or seed is not None:
            raise click.UsageError("A saved fight keeps its own `--seed` and `--set`.")
        saved, loaded = opened.read(), opened.rules(rules)
        match = loaded.resume(saved, opened.name, players=players or None, own_dice=own_dice, ask_all=ask_all)
    else:
        if rules:
            raise click.UsageError("`--rules` is for a saved fight.")
        scenario = find_scenario(target, values)
        if not (loaded := scenario.rules).path:
            raise click.UsageError("A dice expression has nothing to play. `rondel roll` rolls it.")
        match = scenario.match(seed, players=players, own_dice=bool(own_dice), ask_all=bool(ask_all))
    keeper = Keeper(match, loaded.path, opened, SaveFile(save) if save else None, err=as_json)
    Sitting(match, keeper, err=as_json).play(opened.name if opened else None)
    if as_json:
        print_json(match_json(match))
