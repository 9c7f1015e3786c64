"""Getting a game to players who have no Python: `ecsphys ship`, and the hook for PyInstaller.

A bundle is a real CPython, the game, its packages, and kernels in a shared library. It is put
together from files, with no tool of the target's, so any system can make it for any other.

    bundle.py       the steps, in order
    systems.py      the targets, and which wheels fit each
    contents.py     what goes in, and what would be missing, from the next four
    project.py      a game's own files and settings
    imports.py      the modules that it reaches
    rehearsal.py    what only playing it reveals
    assets.py       the assets that it names and lacks
    packages.py     its dependencies, and their licences
    runtimes.py     fetching a CPython
    interpreter.py  the part of that CPython which a game needs
    binaries.py     stripping libraries, and finding those that others need
    bytecode.py     compiling its Python
    linking.py      kernels and plugins' functions as shared libraries
    launchers.py    the executable; resources.py gives it an icon on Windows

On the player's machine, the executable runs `cli/start.py`.
"""
