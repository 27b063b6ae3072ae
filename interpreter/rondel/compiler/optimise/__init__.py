"""Works out ahead of time what is the same in every run.

No pass may change a result, the order of rolls, or which error a run meets first. So none drops or moves an
expression that `ir.may_fail`, and one that fails when worked out early is left to fail in play: a test
before it may see to it that play never gets there.
"""
