import importlib.util
import itertools

import pytest

HEADER = (
    "import math; import numpy as np; from ecsphys import Vec2; from ecsphys.compiled import *\n"
)


@pytest.fixture
def module(tmp_path):
    """Imports some text as a file, whose second line it starts on."""
    numbers = itertools.count()

    def load(text):
        path = tmp_path / f"authored{next(numbers)}.py"
        path.write_text(HEADER + text)
        spec = importlib.util.spec_from_file_location(path.stem, path)
        loaded = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(loaded)
        return loaded

    return load
