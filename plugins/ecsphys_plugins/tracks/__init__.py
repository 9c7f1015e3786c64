"""Two joints that the engine lacks, each written as a `Constraint`."""

import ecsphys as ep
from ecsphys_plugins.tracks.curve import PointOnCurve
from ecsphys_plugins.tracks.rack import RackAndPinion

__all__ = ["PointOnCurve", "RackAndPinion"]


@ep.hookimpl
def plugin_added() -> None:
    RackAndPinion.prepare()
    PointOnCurve.prepare()
