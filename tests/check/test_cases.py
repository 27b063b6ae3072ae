"""Each file in `cases` is checked, and must give just the problems that its comments announce.

`# error CODE: words` stands on the line of the problem, and the words are in its message or hint.
"""

import re
from pathlib import Path

import pytest

from rondel import api

CASES = sorted((Path(__file__).parent / "cases").glob("*.rules"))
ANNOUNCED = re.compile(r"# (error|warning|note) ([\w-]+)(?:: (.*))?$")


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_file_gives_the_problems_it_announces(path):
    lines = path.read_text(encoding="utf-8").split("\n")
    waiting = {number: found for number, line in enumerate(lines, 1) if (found := ANNOUNCED.search(line))}
    rules, problems = api.load_all(path)
    wrong = []
    for problem in problems:
        announced = waiting.pop(problem.span.line, None)
        words = f"{problem.message} {problem.hint}"
        if not announced or announced.group(1, 2) != (problem.severity, problem.code):
            wrong.append(f"unexpected {problem.code} at {problem}")
        elif (announced[3] or "") not in words:
            wrong.append(f"no {announced[3]!r} in {problem}")
    wrong += [f"missing at line {number}: {lines[number - 1].strip()}" for number in waiting]
    if not rules[0].program.errors:
        wrong += [f"{test.name}: {test.problems[0]}" for test in rules[0].test() if not test.passed]
    assert not wrong, "\n".join(wrong)
