"""A bundle's executable, which hands its arguments to `cli/start.py` in the bundled Python."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from ecsphys.jit import targets
from ecsphys.shipping import interpreter, linking, resources
from ecsphys.shipping.project import FILES
from ecsphys.shipping.systems import System

START = "_start_game"
_OPTIONS = f"-I -B -X utf8 -m {START}"
_ICON_SIDE = 256

_SCRIPT = f"""\
#!/bin/sh
game=$(command -p readlink -f -- "$0") || game=$0
exec "${{game%/*}}/{FILES}/runtime/{interpreter.EXECUTABLE}" {_OPTIONS} "$@"
"""

# It loads Python into its own process, so the taskbar and the graphics driver see the game's name.
_PROGRAM = """
@path = internal global [33000 x i16] zeroinitializer
@line = internal global [33000 x i16] zeroinitializer
@entry = private constant [8 x i8] c"Py_Main\\00"

declare i32 @GetModuleFileNameW(ptr, ptr, i32)
declare ptr @GetCommandLineW()
declare ptr @LoadLibraryExW(ptr, ptr, i32)
declare ptr @GetProcAddress(ptr, ptr)
declare ptr @lstrcpyW(ptr, ptr)
declare ptr @lstrcatW(ptr, ptr)
declare void @ExitProcess(i32)
declare ptr @StrRChrW(ptr, ptr, i16)
declare ptr @PathGetArgsW(ptr)
declare ptr @CommandLineToArgvW(ptr, ptr)
declare i32 @MessageBoxW(ptr, ptr, ptr, i32)

define void @start() nounwind {
  %count = alloca i32
  call i32 @GetModuleFileNameW(ptr null, ptr @path, i32 32767)
  %backslash = call ptr @StrRChrW(ptr @path, ptr null, i16 92)
  call ptr @lstrcpyW(ptr %backslash, ptr @library)
  ; 8 has it look for what the library needs in the library's own folder.
  %python = call ptr @LoadLibraryExW(ptr @path, ptr null, i32 8)
  %absent = icmp eq ptr %python, null
  br i1 %absent, label %explain, label %run
explain:
  call i32 @MessageBoxW(ptr null, ptr @advice, ptr @title, i32 16)
  call void @ExitProcess(i32 1)
  unreachable
run:
  %main = call ptr @GetProcAddress(ptr %python, ptr @entry)
  %typed = call ptr @GetCommandLineW()
  %given = call ptr @PathGetArgsW(ptr %typed)
  call ptr @lstrcpyW(ptr @line, ptr @options)
  call ptr @lstrcatW(ptr @line, ptr %given)
  %argv = call ptr @CommandLineToArgvW(ptr @line, ptr %count)
  %argc = load i32, ptr %count
  %code = call i32 %main(i32 %argc, ptr %argv)
  call void @ExitProcess(i32 %code)
  unreachable
}
"""
_IMPORTS = {
    "kernel32": (
        *("GetModuleFileNameW", "GetCommandLineW", "LoadLibraryExW", "GetProcAddress"),
        *("lstrcpyW", "lstrcatW", "ExitProcess"),
    ),
    "shlwapi": ("StrRChrW", "PathGetArgsW"),
    "shell32": ("CommandLineToArgvW",),
    "user32": ("MessageBoxW",),
}


def write_launcher(folder: Path, name: str, title: str, system: System) -> Path:
    """The folder already holds `icon.png`."""
    if not system.is_windows:
        (folder / name).write_bytes(_SCRIPT.encode())
        (folder / name).chmod(0o755)
        return folder / name
    with Image.open(folder / "icon.png") as icon:
        files = {"start.o": _object_code(title), "start.res": resources.resource_file(title, icon)}
    # The stack is as large as that of python.exe.
    options = "-entry:start -subsystem:windows -stack:4000000"
    linking.link_for_windows(files, _IMPORTS, options, folder / f"{name}.exe")
    return folder / f"{name}.exe"


def _object_code(title: str) -> bytes:
    import llvmlite.binding as llvm

    texts = {
        "library": f"\\{FILES}\\runtime\\{interpreter.DLL}",
        "options": f"game {_OPTIONS} ",
        "title": title,
        "advice": f"The game cannot load its files. Extract the whole zip, and keep the folder"
        f" {FILES} beside this program.",
    }
    lines = [_PROGRAM]
    for name, text in texts.items():
        data = resources.wide(text)
        escaped = "".join(f"\\{byte:02x}" for byte in data)
        lines.append(f'@{name} = private constant [{len(data)} x i8] c"{escaped}", align 2')
    machine = targets.machine(targets.Target("generic", "", "windows-x86_64"))
    module = llvm.parse_assembly("\n".join(lines))
    module.triple = machine.triple
    code: bytes = machine.emit_object(module)
    return code


def square_icon(file: Path) -> None:
    """Fit the picture in a file to an icon's square, or draw a ball on a slope if there is none."""
    side = _ICON_SIDE
    if file.exists():
        with Image.open(file) as picture:
            # A small picture is most likely pixel art.
            is_small = max(picture.size) <= side // 4
            method = Image.Resampling.NEAREST if is_small else Image.Resampling.LANCZOS
            icon = ImageOps.pad(picture.convert("RGBA"), (side, side), method, (0, 0, 0, 0))
    else:
        icon = Image.new("RGBA", (1024, 1024))
        draw = ImageDraw.Draw(icon)
        draw.rounded_rectangle((32, 32, 992, 992), 200, "#27304a")
        draw.polygon([(180, 500), (844, 830), (180, 830)], "#6fc3df")
        draw.circle((590, 490), 190, "#ffc857")
        icon = icon.reduce(1024 // side)
    icon.save(file)
