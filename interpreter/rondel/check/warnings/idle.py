"""Declarations that nothing uses: parameters, values, tags, actions, and the rules on them."""

from __future__ import annotations

from rondel.base.diagnostics import Label
from rondel.check.checker import Checker
from rondel.model import symbols as sym
from rondel.syntax import ast


def warn(checker: Checker) -> None:
    program = checker.program
    tags = program.every(sym.Tag)
    aliasing = {alias.tag for tag in tags for alias in tag.counted_by + tag.ignored_by}
    for tag in tags:
        if tag.home is program.pack and not tag.disabled:
            _tag(checker, tag, has_rules=bool(tag.hooks) or tag in aliasing)
    played = is_played(checker)
    procedures = program.every(sym.Procedure)
    example = next((each for each in procedures if each.sort == "action kind"), None)
    for procedure in procedures:
        if procedure.home is program.pack:
            _parameters(checker, procedure)
        _values(checker, procedure)
        if played and not happens(checker, procedure):
            _never_done(checker, procedure, example)


def is_played(checker: Checker) -> bool:
    """With no scenario, test or menu, the pack is a library and its users will do its actions."""
    return checker.usage.has_menu or bool(checker.program.every(sym.Scenario))


def _tag(checker: Checker, tag: sym.Tag, has_rules: bool) -> None:
    usage = checker.usage
    if not has_rules and usage.asked.isdisjoint([tag, *tag.marks]):
        hint = (
            "Text alone changes nothing: add a rule under it, or ask for it with `has`. "
            "If it is only for people to read, end the line with `# allow: empty-tag`."
        )
        checker.warn(
            "empty-tag", tag.node.name.span, f"{tag.name} has no rule, and no rule asks for it.", hint
        )
    elif tag.stacking != "highest":
        for local, _ in tag.params:
            if local.span not in usage.read:
                hint = f"Use {local.name} in one of its rules, or remove it."
                checker.warn(
                    "unused-parameter", local.span, f"No rule uses the {local.name} of {tag.name}.", hint
                )


def _is_event(procedure: sym.Procedure) -> bool:
    """It has no lines, and is there for rules to attach to."""
    return all(isinstance(line, ast.Text) for line in procedure.node.body)


def _parameters(checker: Checker, procedure: sym.Procedure) -> None:
    if procedure.changes or procedure.sort == "action kind" or _is_event(procedure):
        return
    for param in procedure.declared_params[len(procedure.family.params) if procedure.family else 0 :]:
        local = param.local
        # A thing is a role even if it is never named: its tags can fire.
        if local.span not in checker.usage.read and local.name not in procedure.roles:
            message = f"Neither `{procedure.name}` nor any rule uses `{local.name}`."
            checker.warn("unused-parameter", local.span, message, "Use it, or remove it.")


def _values(checker: Checker, procedure: sym.Procedure) -> None:
    for site in procedure.sites.values():
        if site.sort == "value" and site.outputs[0].span not in checker.usage.read:
            for hook in site.hooks:
                message = f"Nothing reads `{procedure.name}.{site.name}`, so changing it has no effect."
                checker.warn("never-fires", hook.span, message, None, Label(site.span, "declared here"))


def happens(checker: Checker, procedure: sym.Procedure) -> bool:
    usage = checker.usage
    return any(each in usage.in_menu or each in usage.callers for each in (procedure, *procedure.members))


def _never_done(checker: Checker, procedure: sym.Procedure, kind: sym.Procedure | None) -> None:
    is_own = procedure.pack is checker.program.pack
    if is_own and procedure.sort == "action":
        hint = f"Write `do {procedure.name}(...)` where it happens, or in a test."
        if kind and not procedure.family:
            hint = (
                f"To put it in a menu, give it a kind, as in `is {kind.name}`. Otherwise `do` it somewhere."
            )
        checker.warn(
            "never-done", procedure.span, f"`{procedure.name}` is in no menu, and nothing does it.", hint
        )
    elif is_own or _is_event(procedure):
        # Another pack's procedure may be done by that pack's tests, which are not loaded here.
        for hook in procedure.all_hooks():
            verb = "uses" if procedure.sort == "function" else "does"
            message = f"Nothing {verb} `{procedure.name}`, so this rule never fires."
            checker.warn("never-fires", hook.span, message, None, Label(procedure.span, "declared here"))
