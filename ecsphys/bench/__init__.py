"""`ecsphys bench`: suites time or measure scenes, which are built in each engine through a rig."""
