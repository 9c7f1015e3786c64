"""Which folder a game's title names."""

import hashlib
import os
import re
import shutil
from pathlib import Path

from ecsphys.files import new_folder

_LONGEST = 60


def folder_for(title: str, root: Path) -> Path:
    """A title of plain words is spelt out. Any other gets a hash too: "C++" is not "C#".

    Release 1 added no hash, so a folder with one starts as a copy of what release 1 left.
    """
    name = re.sub(r"\W+", "-", title).strip("-").lower() or "game"
    # The mark says that a folder is not release 1's, and so belongs to the plain title alone.
    plain, mark = root / name[:_LONGEST], root / f".{name[:_LONGEST]}.plain"
    if re.fullmatch(r"\w+( \w+)*", title) and len(name) <= _LONGEST:
        if not plain.exists():
            root.mkdir(parents=True, exist_ok=True)
            mark.touch()
        return plain
    digest = hashlib.sha256(title.encode(errors="replace")).hexdigest()[:8]
    folder, old = root / f"{plain.name}.{digest}", root / name
    if os.path.isdir(old) and not (folder.exists() or mark.exists()):
        with new_folder(folder) as draft:
            shutil.copytree(old, draft, symlinks=True, dirs_exist_ok=True)
    return folder
