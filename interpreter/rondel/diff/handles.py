"""What another pack can name or rely on in a declaration, and what of that a new release takes away."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rondel.base.phrase import capitalised
from rondel.base.suggest import listing
from rondel.model import symbols as sym


class Handle(NamedTuple):
    """Something that another pack can name or rely on."""

    type: str = ""
    is_required: bool = False
    """Other packs must supply or cover it, so it breaks them by being new."""


def offers_more(was: sym.Symbol, now: sym.Symbol) -> bool:
    is_wider = isinstance(was, sym.Tag) and isinstance(now, sym.Tag) and was.place != now.place
    return is_wider or bool(dict(_handles(now)).keys() - dict(_handles(was)).keys())


def breaks(was: sym.Symbol, now: sym.Symbol) -> Iterator[str]:
    old, new = dict(_handles(was)), dict(_handles(now))
    for name, handle in (old | new).items():
        before = old.get(name)
        if name not in new:
            yield f"It no longer has {name}."
        elif before and before.type != handle.type:
            yield f"{capitalised(name)}: {handle.type or 'none'} (was {before.type or 'none'})."
        elif handle.is_required and not (before and before.is_required):
            yield f"Other packs must now provide for {name}."
    if isinstance(was, sym.Tag) and isinstance(now, sym.Tag):
        wider = {each.name for kind in now.kinds for each in kind.descendants() if isinstance(each, sym.Kind)}
        for place in set(was.place.split(" or ")) - {now.place, *wider}:
            yield f"It no longer goes on `{place}`."
    if isinstance(was, sym.Procedure) and isinstance(now, sym.Procedure):
        yield from _lost_sight(was, now)


def _lost_sight(was: sym.Procedure, now: sym.Procedure) -> Iterator[str]:
    """A new order, or an early `return`, can hide a value from the rules at some place."""
    sites = {"": now.whole, **now.sites}
    views = {(name, when): view for name, site in sites.items() for when, view in site.views.items()}
    anywhere = {name for view in views.values() for name in view.names}
    hidden: dict[str, None] = {}
    for name, site in {"": was.whole, **was.sites}.items():
        for when, view in site.views.items():
            if new := views.get((name, when)):
                lost = (each for each in view.names if each in anywhere and each not in new.names)
                hidden |= dict.fromkeys(f"`{each}`" for each in lost)
    if hidden:
        yield f"Some rules on it can no longer see {listing(hidden)}."


def _handles(symbol: sym.Symbol) -> Iterator[tuple[str, Handle]]:
    match symbol:
        case sym.Thing():
            yield "its kind", Handle(symbol.kind.name)
        case sym.Kind():
            yield from ((f"the kind `{kind.name}`", Handle()) for kind in symbol.lineage()[1:])
            for name, field in symbol.fields.items():
                yield (
                    f"the field `{name}`",
                    Handle("active " * field.active + str(field.type), field.default is None),
                )
        case sym.Record():
            for at, (name, field) in enumerate(symbol.fields.items(), 1):
                yield f"the field `{name}`", Handle(f"{field.type}, in place {at}", field.default is None)
        case sym.Enum():  # A table that another pack keys by it must have a row for each.
            yield from ((f"the member `{name}`", Handle(is_required=True)) for name in symbol.members)
        case sym.Global():
            yield "its type", Handle(str(symbol.var.type))
        case sym.Die():
            yield "its type", Handle(str(symbol.value.type))
        case sym.Table():
            yield "its type", Handle(f"{symbol.result} by {symbol.key}")
        case sym.Duration():
            yield "its parameters", Handle(", ".join(each.span.text for each in symbol.node.params or ()))
        case sym.Tag():
            yield "its arguments", Handle(", ".join(str(of) for _, of in symbol.params))
            yield "its giver", Handle(str(symbol.giver or ""))
            yield from (
                (f"the field `{name}`", Handle(str(each.type))) for name, each in symbol.state.items()
            )
        case sym.Procedure():
            yield from _places(symbol)
        case sym.Scenario():
            for name, local in symbol.inputs.items():
                yield f"the input `{name}`", Handle(str(local.value.type))
            yield from (
                (f"the result `{name}`", Handle(str(var.type))) for name, var in symbol.reports.items()
            )


def _places(procedure: sym.Procedure) -> Iterator[tuple[str, Handle]]:
    yield "its answer", Handle(str(procedure.result))
    if procedure.family:
        yield f"the kind `{procedure.family.name}`", Handle()
    for at, param in enumerate(procedure.declared_params, 1):
        handle = Handle(f"{'with ' * param.used}{param.var.type}, in place {at}", param.default is None)
        yield f"the parameter `{param.local.name}`", handle
    parameters = {param.local.name for param in procedure.params}
    for name, role in procedure.roles.items():
        if name not in parameters:
            yield f"the role `{name}`", Handle(str(role.value.type))
    for name, site in procedure.sites.items():
        if site.sort == "step":
            yield f"the step `{name}`", Handle("always step" if site.always else "step")
        if site.sort != "parameter":
            yield from ((f"the value `{each.name}`", Handle(str(each.value.type))) for each in site.outputs)
    yield from ((f"the choice `{each.name}`", Handle(str(each.option.type))) for each in procedure.choices)
