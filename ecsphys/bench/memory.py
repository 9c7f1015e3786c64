"""How much memory the benchmarks take."""

import gc

from ecsphys.errors import NotFoundError


def resident() -> int:
    """This process's bytes in RAM. tracemalloc would miss the large tables, which are mapped."""
    try:
        import psutil
    except ImportError:
        raise NotFoundError(
            'Measuring memory needs psutil. In a checkout, pip install ".[bench]" adds it.'
        ) from None
    gc.collect()
    return int(psutil.Process().memory_info().rss)
