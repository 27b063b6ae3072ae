"""The balance lab: simulations, and comparisons over sweeps of inputs.

`sweeps` turns a request into cells, each a `Variant` of one scenario. `comparing` tries each for its exact
odds, and leaves the rest to `sampling`. Both cut their work into the tasks of `work`, which an executor may
run anywhere. What comes back is added up by `results`, given `intervals`, and ranked by `dominance`.

`usage` counts what came into play. `coach` searches for better tactics, and `pricing` weighs tags in a game's
`grounds`. Rules reach a worker as the text in a `Job`.
"""
