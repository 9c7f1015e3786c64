"""`python -m ecsphys` is the `ecsphys` command."""

import sys

from ecsphys.cli import main

sys.exit(main())
