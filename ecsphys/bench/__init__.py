"""`ecsphys bench`: suites time or measure scenes, which are built in each engine through a rig."""


def against(met: bool, target: str) -> str:
    """A table's cell that says whether a target is met."""
    return f"[green]{target}: met" if met else f"[red]{target}: missed"
