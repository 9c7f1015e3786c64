"""The compiler of plugins' functions: typed Python in, checked machine code out.

The engine's own kernels trust their indices, and take numba seconds each. A plugin's function must
be safe, fail at its author's line, and compile while a game starts, wherever it was defined. So it
has a front end of its own, which writes LLVM IR as text. Every call is inlined, and every value is
a flat list of numbers and pointers. Nothing is allocated, and nothing outside is called.

A program is named by a hash of its text, so whatever bears on the code is in the name: helpers,
global constants and the tables' layout. In reading order:

    kinds.py        the types, and values of them
    source.py       a function's syntax tree and globals
    builder.py      instructions, blocks and faults
    arithmetic.py   operators on numbers, with Python's meaning
    memory.py       arrays, and the rows that the engine's own loops read
    expressions.py
    calls.py        built-in functions, constructors and inlining
    maths.py        `math`, written in the dialect, so that its bits are the same everywhere
    statements.py
    programs.py     an entry point, around all that
    native.py       object code, its cache, and loading it
    arguments.py    Python's values, as a program takes them
    routines.py     calling a program from Python, or running its Python instead
"""
