from ecsphys import maths
from ecsphys.compiled import compiled


@compiled
def gust(time: float) -> float:
    return maths.sin(time)
