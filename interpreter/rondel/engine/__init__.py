"""The interpreter, which defines the language. Whatever else computes a result is tested against it.

It plays the checked model as it stands. Each expression, line and rule becomes a closure the first time that
it is needed, and a closure takes `f`, the frame of the call that it runs in: a dict of local variables. So
each function here reads in two halves: what can be looked up once, and then what happens each time.

Read `interpreter` first, then `expressions`, `statements`, `procedures`, `rules` and `firing`. `things`,
`tags`, `giving` and `choices` hold one subject each. At first pass over whatever mentions `meter`, which only
counts work, or `tracer`, which only tells what happens. `script`, `testing` and `coverage` run tests.
"""
