"""What changed between two releases of a pack.

`portraits` reduces each declaration to what can be compared: its figures and description as a player reads
them, the shape of its rules, and what another pack could name in it. `changes` compares those, and the last
decides the version. `odds` plays the scenarios that both have, and `notes` words it all.
"""
