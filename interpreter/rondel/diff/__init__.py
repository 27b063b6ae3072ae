"""What changed between two releases of a pack.

`portraits` reduces each declaration to what can be compared: its figures and description as a player reads
them, and the shape of its rules. `changes` compares those. `handles` compares what another pack could name in
it, which decides the version. `odds` plays the scenarios that both have, and `notes` words it all.
"""
