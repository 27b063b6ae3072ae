"""What a command did, for the tests that run one."""

import json
from typing import NamedTuple


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        document = json.loads(self.out)
        assert document["format"] == 1
        return document
