"""Early `return`s, as jumps to one end, so that what follows the body is written only once.

The body goes in a loop of one turn. A `return` notes its number and leaves every loop around it. Its answer
is worked out later, by that number, since the `after` rules come first.
"""

from __future__ import annotations

from rondel.base.source import Span
from rondel.model import ir
from rondel.model.types import NUMBER


class Returns:
    def __init__(self, span: Span, body: ir.Block, last: ir.Expr) -> None:
        self._span, self._taken = span, ir.Var("", NUMBER)
        self._answers = [ir.Leave(span, last)]
        self.body: ir.Block = (
            ir.Assign(span, self._taken, ir.ZERO),
            ir.Loop(span, (*self._block(body), ir.Break(span)), counted=True),
        )

    def _block(self, block: ir.Block) -> ir.Block:
        return tuple(line for statement in block for line in self._statement(statement))

    def _statement(self, s: ir.Statement) -> ir.Block:
        so_far = len(self._answers)
        match s:
            case ir.Leave(span):
                self._answers.append(s)
                return ir.Assign(span, self._taken, ir.Const(so_far, NUMBER)), ir.Break(span)
            case ir.If():
                return (s._replace(then=self._block(s.then), otherwise=self._block(s.otherwise)),)
            case ir.RunStep():
                return (s._replace(body=self._block(s.body)),)
            case ir.For(span) | ir.Loop(span):
                loop = s._replace(body=self._block(s.body))
                onward = ir.If(span, ir.op("!=", self._taken, ir.ZERO), (ir.Break(span),))
                return (loop, onward) if len(self._answers) > so_far else (loop,)
        return (s,)

    def clearing(self, answer: ir.Var, params: set[ir.Var]) -> ir.Block:
        """Exact odds need a value on every path for each variable that any of the answers reads."""
        parts = ir.walk((answer, *self._answers))
        read = dict.fromkeys(part for part in parts if isinstance(part, ir.Var) and part.reach == "local")
        return tuple(ir.Assign(self._span, var, ir.NO_VALUE) for var in read if var not in params)

    def answering(self, answer: ir.Var) -> ir.Block:
        return tuple(
            ir.If(span, ir.op("==", self._taken, ir.Const(number, NUMBER)), (ir.Assign(span, answer, value),))
            for number, (span, value) in enumerate(self._answers)
            if value is not ir.NO_VALUE
        )
