"""Functions, procedures and actions, and the places in them that rules can attach to."""

from __future__ import annotations

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from itertools import takewhile

from rondel.base import limits
from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.check import expressions, statements
from rondel.check.checker import Abandoned, Checker, an, fail
from rondel.check.declarations import granting
from rondel.check.expressions import operators, things
from rondel.check.scope import FIXED, Scope, common
from rondel.check.statements import returns
from rondel.check.typing import noun, resolve_type, settled, zero_of
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.fit import goes_on
from rondel.model.types import NOTHING, POOL, UNKNOWN, list_of
from rondel.syntax import ast

_FUNCTION = "A function only works out an answer. To roll or change things, make it a procedure."
_HEAD = "Up to its last `requires`, an action must be free to ask about, so that a refusal spends nothing."


def check_procedure(checker: Checker, procedure: sym.Procedure) -> None:
    procedure.docs = ast.docs_of(procedure.node.body)
    if procedure.family:
        checker.need(procedure.family, procedure.span)
    places = [line for line in procedure.node.body if isinstance(line, ast.Value | ast.Step)]
    if len(places) + len(procedure.params) > limits.PLACES:
        what = "parameters, values and steps in one procedure"
        checker.report(limits.exceeded(what, limits.PLACES).at(procedure.span))
        raise Abandoned
    scope = Scope(checker, procedure, pure=_FUNCTION if procedure.sort == "function" else _HEAD)
    scope.procedure = procedure
    if procedure.granted_by:
        with checker.attempt():
            granting.admit(procedure, procedure.granted_by, scope)
    _parameters(procedure, scope)
    if procedure.sort == "function":
        _function(procedure, scope)
    else:
        _Body(procedure, scope).check()


def _parameters(procedure: sym.Procedure, scope: Scope) -> None:
    for at, (param, written) in enumerate(zip(procedure.declared_params, procedure.node.params, strict=True)):
        with scope.checker.attempt():
            if written.default and param.var.type != UNKNOWN:
                alone = Scope(scope.checker, procedure, pure=FIXED)
                param = param._replace(default=expressions.typed(written.default, alone, param.var.type))
            if written.options and param.var.type != UNKNOWN:
                if procedure.sort != "action" or at == 0:
                    message = "`from` says what a menu offers, for an action's parameters after the first."
                    fail("misplaced", written.options.span, message)
                param = param._replace(
                    options=expressions.typed(written.options, scope, list_of(param.var.type))
                )
            procedure.params[at] = param
        scope.names[param.local.name] = param.local
        if param.var.type.present.form in ("thing", "unknown"):
            procedure.roles[param.local.name] = param.local
    procedure.whole.sort = "procedure"


def defaults_must_end(checker: Checker) -> None:
    """A default may leave out arguments of its own, so long as that never leads back to it."""
    needs = {
        (procedure, at): [
            tuple(arg.value for arg in part.args if isinstance(arg, ir.Const))
            for part in ir.walk(param.default)
            if isinstance(part, ir.Op) and part.name == "default"
        ]
        for procedure in checker.program.every(sym.Procedure)
        for at, param in enumerate(procedure.params)
        if param.default is not None
    }
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        procedure, at = error.args[1][0]
        local = procedure.params[at].local
        fail("cycle", local.span, f"The default of `{local.name}` depends on itself.")


def _function(function: sym.Procedure, scope: Scope) -> None:
    site = function.whole
    site.sort, site.views["before"] = "value", scope.view()
    function.body = (scope.reached(function.span, "procedure"), *statements.block(function.node.body, scope))
    site.var.type = function.result
    if not scope.ended:
        fail(
            "no-result",
            function.span,
            f"`{function.name}` can end without an answer.",
            "End it with `return`.",
        )


class _Body:
    """Checks the lines of a procedure in the order in which they run."""

    def __init__(self, procedure: sym.Procedure, scope: Scope) -> None:
        self.procedure = procedure
        self.scope = scope
        self.checker = scope.checker
        self.lines: list[ast.Line] = [line for line in procedure.node.body if not isinstance(line, ast.Text)]

    def check(self) -> None:
        procedure, scope, views = self.procedure, self.scope, self.procedure.whole.views
        self._roles_and_tags()
        views["start"] = scope.view()
        self._parameter_sites()
        if procedure.family:
            self._inherit(procedure.family.values)
        head = self._take_head()
        if procedure.sort == "action kind":
            self._check_into("values", [line for line in head if not isinstance(line, ast.Requires)])
            head = [line for line in head if isinstance(line, ast.Requires)]
        views["prefer"] = scope.view()
        self._check_into("head", head)
        views["requires"] = scope.view()
        scope.pure = None
        scope.after_other_rules()
        views["before"] = scope.view()
        self._steps()
        procedure.if_cancelled = zero_of(procedure.result)

    def _steps(self) -> None:
        procedure, scope = self.procedure, self.scope
        at_start = scope.inner()
        cleanup = self._take(lambda line: isinstance(line, ast.Step) and line.always)
        last = self.lines[-1] if self.lines else None
        gives = procedure.result != NOTHING
        answer = last if gives and isinstance(last, ast.Command) and last.word == "return" else None
        if procedure.family:
            self._inherit(procedure.family.body)
        procedure.body = (scope.reached(procedure.span, "procedure"),)
        scope.returns = None if procedure.sort == "action kind" else []
        self._check_into("body", self.lines[:-1] if answer else self.lines)
        procedure.whole.views["after"] = _at_the_end(scope)
        with self.checker.attempt():
            if answer and procedure.result != UNKNOWN:
                returns.must_fit(answer, procedure)
                procedure.answer = returns.answer(answer.values[0], procedure, scope)
            elif procedure.result not in (NOTHING, UNKNOWN) and not (scope.ended and scope.returns):
                message = f"`{procedure.name}` must give {noun(procedure.result)}."
                fail("no-result", procedure.span, message, "End it with `return`.")
        # Anything later may have been cancelled, so each clean-up step sees only how things began.
        for step in procedure.family.cleanup if procedure.family else ():
            self.scope = at_start.inner()
            self._inherit((step,))
        for line in cleanup:
            self.scope = at_start.inner()
            self._check_into("cleanup", [line])

    def _take(self, wanted: Callable[[ast.Line], bool]) -> list[ast.Line]:
        taken = [line for line in self.lines if wanted(line)]
        self.lines = [line for line in self.lines if not wanted(line)]
        return taken

    def _take_head(self) -> list[ast.Line]:
        ends = [at + 1 for at, line in enumerate(self.lines) if isinstance(line, ast.Requires)]
        if self.procedure.sort == "action kind":
            leading = list(
                takewhile(lambda line: isinstance(line, ast.Value | ast.Let | ast.Requires), self.lines)
            )
            ends.append(len(leading))
        head, self.lines = self.lines[: max(ends, default=0)], self.lines[max(ends, default=0) :]
        for at, line in enumerate(head):
            if not isinstance(line, ast.Value | ast.Let | ast.Requires):
                late = next(each for each in head[at:] if isinstance(each, ast.Requires))
                with self.checker.attempt():
                    hint = (
                        "Only `value` and `let` lines may come before it, so that a refusal spends nothing."
                    )
                    label = Label(line.span.first_line, "this would already have happened")
                    fail("misplaced", late.span, "This `requires` comes too late.", hint, label)
                self.scope.lenient = True
                self.lines[:0] = [each for each in head[at:] if not isinstance(each, ast.Requires)]
                return head[:at]
        return head

    def _check_into(self, part: str, lines: list[ast.Line]) -> None:
        for line in lines:
            with self.checker.attempt():
                setattr(self.procedure, part, getattr(self.procedure, part) + self._line(line))

    def _line(self, line: ast.Line) -> ir.Block:
        match line:
            case ast.Value():
                return (self._value(line),)
            case ast.Step():
                return (self._step(line),)
            case ast.Requires(_, None):
                message = expressions.text(line.message, self.scope)
                test = statements.guarded(line.condition, self.scope)
                self.scope.known = test.if_true
                point = self.checker.point(sym.Point(line.span, "requirement", self.procedure))
                return (ir.Require(line.span, test.value, message, point),)
        return statements.statement(line, self.scope)

    # ------------------------------------------------------------ roles, tags and parameters

    def _roles_and_tags(self) -> None:
        procedure, scope = self.procedure, self.scope
        if family := procedure.family:
            computed = {name: role for name, role in family.roles.items() if role.sort == "role"}
            procedure.roles = {**procedure.roles, **computed, **procedure.roles}
            scope.names = {**computed, **scope.names}
            procedure.tags += family.tags
        for line in self._take(lambda line: isinstance(line, ast.Role)):
            assert isinstance(line, ast.Role)
            value: ir.Expr = ir.NO_VALUE
            with self.checker.attempt():
                found = expressions.expression(line.value, scope)
                if (found.type.inner or found.type).form != "thing":
                    fail(
                        "wrong-type", line.value.span, f"A role is filled by things, not {noun(found.type)}."
                    )
                value = found
            procedure.roles[line.name.text] = scope.declare(line.name, "role", value, public=True)
        for line in self._take(lambda line: isinstance(line, ast.Tags)):
            assert isinstance(line, ast.Tags)
            for use in line.uses:
                with self.checker.attempt():
                    self._carry(use)

    def _carry(self, use: ast.TagUse) -> None:
        procedure = self.procedure
        tag = things.find_tag(use.name, self.scope)
        if not goes_on(tag, procedure):
            raise things.wrong_place(
                tag, use.span, procedure.family.name if procedure.family else procedure.sort
            )
        arguments = things.arguments(tag, use, self.scope)
        values = [argument.value for argument in arguments if isinstance(argument, ir.Const)]
        if len(values) < len(arguments):
            fail(
                "wrong-arguments",
                use.span,
                "The arguments of an action's tag are written out, not worked out.",
            )
        procedure.tags.append((tag, tuple(values)))

    def _parameter_sites(self) -> None:
        family = self.procedure.family
        for at, param in enumerate(self.procedure.declared_params):
            site = sym.Site(param.local.name, param.local.span, self.procedure.home)
            site.sort, site.var, site.views["before"] = "parameter", param.var, self.scope.view()
            if family and at < len(family.params):
                site.inherited = family.sites.get(family.params[at].local.name)
            self.procedure.sites[site.name] = site

    # ------------------------------------------------------------ values and steps

    def _site(self, name: ast.Word, sort: str) -> sym.Site:
        site = sym.Site(name.text, name.span, self.procedure.home)
        site.sort, site.views["before"] = sort, self.scope.view()
        if earlier := self.procedure.sites.get(name.text):
            message = f"`{self.procedure.name}` already has {an(earlier.sort)} called `{name.text}`."
            fail(
                "duplicate", name.span, message, "Choose another name.", Label(earlier.span, "declared here")
            )
        self.procedure.sites[name.text] = site
        return site

    def _inherit(self, part: ir.Block) -> None:
        """Offer the places of the action's kind again, so that a rule can attach to this action alone."""
        for statement in part:
            if not isinstance(statement, ir.SetValue | ir.RunStep):
                continue
            original = statement.site
            with self.checker.attempt():
                site = self._site(ast.Word(original.span, original.name), original.sort)
                site.inherited, site.var, site.outputs = original, original.var, original.outputs
                site.always, site.docs = original.always, original.docs
                self._override(site)
                self.scope.names |= {local.name: local for local in original.outputs}
                site.views["after"] = self.scope.view()

    def _override(self, site: sym.Site) -> None:
        """An action may give a value of its kind another starting point."""
        for line in self._take(lambda line: isinstance(line, ast.Value) and line.name.text == site.name):
            assert isinstance(line, ast.Value)
            with self.checker.attempt():
                if site.base is not None or site.sort != "value":
                    fail(
                        "duplicate",
                        line.name.span,
                        f"`{site.name}` is already {an(site.sort)} of this action.",
                    )
                self.checker.refer(line.name.span, site.outputs[0])
                site.base = expressions.typed(line.value, self.scope, site.var.type)
                self._bounds(site, line)

    def _value(self, line: ast.Value) -> ir.SetValue:
        site = self._site(line.name, "value")
        site.docs = ast.docs_of(line.docs)
        try:
            site.base = statements.declared_value(line, site.var, self.scope)
            if site.var.type == POOL and not line.type:
                site.base = settled(site.base)
                site.var.type = site.base.type
            self._bounds(site, line)
        finally:
            site.outputs = [self.scope.declare(line.name, "value", site.var, public=True)]
        return ir.SetValue(line.span, site)

    def _bounds(self, site: sym.Site, line: ast.Value) -> None:
        if not self.scope.pure:
            self.scope.forget(shared=True)  # A modifier may have done a procedure.
        for bound in line.bounds:
            operators.must_have_order(bound.op, site.var.type)
            site.bounds.append((bound.op.text, expressions.typed(bound.value, self.scope, site.var.type)))

    def _step(self, line: ast.Step) -> ir.RunStep:
        scope = self.scope
        test = statements.guarded(line.when, scope) if line.when else None
        skipped = scope.inner()
        if test:
            scope.known, skipped.known = test.if_true, test.if_false
        scope.after_other_rules()
        site = self._site(line.name, "step")
        self.checker.refer(line.name.span, site)
        site.always, site.docs = line.always, ast.docs_of(line.body)
        for output in line.outputs:
            var = ir.Var(output.name.text, UNKNOWN)
            site.outputs.append(scope.declare(output.name, "step output", var, changeable=True, public=True))
            with self.checker.attempt() as attempt:
                var.type = resolve_type(self.checker, output.type, scope.pack) if output.type else UNKNOWN
            site.outputs[-1].broken = attempt.failed
        inside = scope.inner()
        inside.unset |= set(site.outputs)
        body = statements.block(line.body, inside)
        with self.checker.attempt():
            must_supply(site, inside, line.name.span)
        scope.lenient = inside.lenient
        # What the step's own lines showed or changed does not hold if a rule runs instead of them.
        scope.known = common(scope.known, inside.known)
        scope.after_other_rules()
        site.views["after"] = scope.view()
        if test:
            scope.known = common(scope.known, skipped.known)
        return ir.RunStep(line.span, site, body, test.value if test else ir.TRUE)


def _at_the_end(scope: Scope) -> sym.View:
    """What is known however a procedure ends, short of being cancelled."""
    later = scope.at_the_end()
    first, *others = (scope.returns or []) + ([] if scope.ended and scope.returns else [later.view()])
    names = {
        name: each for name, each in first.names.items() if all(o.names.get(name) is each for o in others)
    }
    return sym.View(names, common(first.known, *(other.known for other in others)), first.pure)


def must_supply(step: sym.Site, scope: Scope, span: Span) -> None:
    missing = [output for output in step.outputs if output in scope.unset]
    if missing and (not scope.ended or missing[0].value.type == UNKNOWN):
        hint = f"Set it on every path, as in `{missing[0].name} = ...`."
        message = f"This can end without giving `{missing[0].name}`."
        fail("no-result", span, message, hint, Label(missing[0].span, "the step's output"))
