"""`@ecsphys.script`: coroutines whose state is data.

Python cannot copy a running coroutine, so a marked `async def` is rewritten as a plain function.
Its variables live in cells outside it. It returns at each `await` that has to wait, and when it is
called again it skips to that `await`. A running script is then just its cells, the number of an
`await`, and what it awaits. Every wait resumes in this way, so a restored script takes no path of
its own.

In reading order:

- `source`: finds a function's syntax tree, its variables and its fingerprint.
- `syntax`: templates for the code that is generated.
- `expressions`: lifts each `await` out of its expression.
- `statements`: turns `for`, `with` and `match` into `if`, `while` and `try`.
- `reentry`: lets those three be entered in the middle.
- `program`: compiles the result.
- `calls`: runs it, as a coroutine.
- `functions`: the decorator, and the names by which a save finds a script.
- `iterators`: a loop's place, as data.
- `notes`: running scripts in a snapshot.
- `stand_ins`, `describing`, `reviving`: running scripts in a file.
"""
