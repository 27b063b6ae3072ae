"""The names that `import rondel` gives."""

import subprocess
import sys

import pytest

import rondel
import rondel.check
import rondel.dice


@pytest.mark.parametrize("name", rondel.__all__)
def test_each_public_name_is_a_class_or_function_and_no_package_hides_it(name):
    assert callable(getattr(rondel, name))


def test_importing_rondel_loads_nothing_else_of_it():
    script = "import rondel, sys; print([name for name in sys.modules if name.startswith('rondel.')])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
