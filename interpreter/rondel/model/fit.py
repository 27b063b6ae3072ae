"""Where a tag may stand. The checker refuses, and an editor does not suggest, whatever these rule out."""

from rondel.model.symbols import Kind, Procedure, Symbol, Tag
from rondel.model.types import Type


def goes_on(tag: Tag, holder: Symbol) -> bool:
    """Can it be put on this action or tag, or on every thing of this kind?"""
    match holder:
        case Kind():
            return any(map(holder.is_a, tag.kinds))
        case Procedure():
            return tag.goes_on == "action" and tag.on in (None, holder, holder.family)
    return isinstance(holder, Tag) and tag.goes_on == "tag"


def may_be_on(tag: Tag, kind: Kind) -> bool:
    """Can it be put on some things of this kind?"""
    return any(map(kind.overlaps, tag.kinds))


def may_bear(kind: Kind, tag: Tag) -> bool:
    """Can it be on a thing of this kind, or on one of its active items?"""
    return any(map(kind.may_carry, tag.kinds))


def may_have(owner: Type, tag: Tag) -> bool:
    """Could `owner has tag` be true? A thing also has its active items' tags, and the marks on its tags."""
    if owner.form == "plan":
        return tag.goes_on != "thing"
    return tag.goes_on == "tag" or may_bear(owner.kind, tag)
