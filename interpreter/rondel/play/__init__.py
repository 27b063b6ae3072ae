"""A fight that people play, one answer at a time.

A `match` is a `record` of every choice and roll so far. To go on, the `referee` plays the scenario from its
start, taking each from the record, and stops at the first that a person has to make. So nothing waits on a
thread, and to undo is to shorten the record. `checkpoints` lets a replay pass over the calls that have ended.

`screen` works out the game's displays. With it, `questions` and `rolls` word what is asked, `story` tells
what happens, and `state` gives the map and the sheets. `refusals`, `previews` and `overrules` serve the
question that is waiting. `saves` holds the format of a saved fight.
"""
