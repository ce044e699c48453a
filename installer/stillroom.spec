# PyInstaller's recipe. build.py runs it, with the folder of llama.cpp's libraries and the language model's name.
import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports, resolve_library_path
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
import notices
from app import BUILD, ROOT, VERSION

given, source = json.loads(sys.argv[1]), ROOT / "desktop"

# What cells may import, whole, and libraries that load their parts by name.
WHOLE = (
    "numpy pandas scipy sklearn statsmodels matplotlib lightgbm duckdb pyarrow skops sqlglot "
    "ipykernel jupyter_client matplotlib_inline langgraph apscheduler keyring rapidocr chardet pyreadstat uharfbuzz"
)
UNUSED = (
    "tkinter _tkinter turtle turtledemo idlelib test lib2to3 ensurepip venv distutils antigravity this "
    "setuptools pkg_resources pip pytest _pytest hypothesis mypy debugpy jedi parso networkx torch PyInstaller "
    "curses _curses _curses_panel nis readline dbm _dbm _gdbm "  # The last four link to GPL libraries.
    "huggingface_hub hf_xet zstandard.backend_cffi zstandard._cffi "
    "pyarrow.flight pyarrow._flight pyarrow._s3fs pyarrow._gcsfs pyarrow._azurefs "
    "PySide6.QtNetwork PySide6.QtQml PySide6.QtQuick PySide6.QtTest PySide6.QtOpenGL"
).split()
SPARE = re.compile(
    r"/(translations|tests|include|xcbglintegrations|egldeviceintegrations|tls|networkinformation)/"
    r"|libq(gtk3|eglfs|vnc|minimalegl|vkkhr)|arrow_(python_)?(flight|s3|gcs|azure)|videoio_ffmpeg"
    r"|^(lib)?ggml"  # A second copy, beside the one in llama_cpp, would hold a second list of processors.
)
NOT_CODE = {"tests", "conftest", "f2py", "sphinxext", "_pyinstaller", "__main__"}


def modules(package, folder):
    """Found by their files, as importing every one takes minutes."""
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.suffix in (".py", ".so", ".pyd"))
    names = ([package, *path.parent.parts, path.name.partition(".")[0]] for path in files)
    return [
        ".".join(parts).removesuffix(".__init__")
        for parts in names
        if not NOT_CODE & set(parts) and all(map(str.isidentifier, parts)) and not parts[-1].startswith("libarrow")
    ]


hidden = modules("stillroom", source / "stillroom")
for package in WHOLE.split():
    hidden += modules(package, Path(find_spec(package).submodule_search_locations[0]))
hidden += [name for name in sys.stdlib_module_names if name not in UNUSED and find_spec(name)]
hidden = [name for name in hidden if name not in UNUSED] + collect_submodules("encodings")

data = [(ROOT / name, f"stillroom/{name}") for name in ("resources", "docs", "models/questions", "models/downloads")]
data += [(ROOT / "models" / "linker", "stillroom/models/linker")]
data += [(ROOT / "models" / "catalogue.json", "stillroom/models"), (ROOT / "LICENSE", ".")]
for package in ("rapidocr", "chardet", "docx", "pptx", "nbformat", "ipykernel"):
    data += collect_data_files(package, excludes=["**/tests"])
for name in "numpy pandas scikit-learn lightgbm skops duckdb jupyter_client matplotlib_inline apscheduler mcp".split():
    data += copy_metadata(name)
binaries = [(library, "llama_cpp/lib") for library in Path(given["llama"]).iterdir()]
if sys.platform == "linux":  # Qt links to these and never draws with them, and a computer offline cannot fetch them.
    names = ("GL.so.1", "EGL.so.1", "GLX.so.0", "GLdispatch.so.0", "xcb.so.1")
    binaries += [(resolve_library_path(f"lib{name}"), ".") for name in names]

found = Analysis(
    [str(source / "stillroom" / "__main__.py")],
    pathex=[str(source)],
    hiddenimports=hidden,
    excludes=UNUSED,
    datas=[(str(path), place) for path, place in data],
    binaries=[(str(path), place) for path, place in binaries],
    hooksconfig={"matplotlib": {"backends": ["Agg", "QtAgg", "SVG", "PDF"]}},
)
# Left out: a hook that would have matplotlib look for its fonts again at every start.
scripts = [script for script in found.scripts if script[0] != "pyi_rth_mplconfig"]
files = [file for file in found.binaries + found.datas if not SPARE.search(Path(file[0]).as_posix())]
if sys.platform == "linux":  # Libraries that only the spare ones needed.
    libraries = {place for place, _, _ in files if re.fullmatch(r"lib(?!python)[^/]*\.so[^/]*", place)}
    sources = {place: path for place, path, kind in files if kind in ("BINARY", "EXTENSION")}
    users = [path for place, path in sources.items() if place not in libraries]
    needed = {name for path in users for name, _ in get_imports(path)}
    files = [file for file in files if file[0] in needed or file[0] not in libraries or file[2] == "SYMLINK"]
    files = [file for file in files if file[2] != "SYMLINK" or file[1] in sources]
notices.write(Path(workpath), [name for name, *_ in found.pure], files, given["model"])
files += [(f"stillroom.{name}", str(Path(workpath, f"stillroom.{name}")), "DATA") for name in ("licences.txt", "cdx.json")]

# On Windows a program has a console or none, so there are two, as with python and pythonw.
consoles = {"stillroom": sys.platform != "darwin"} | ({"stillroomw": False} if sys.platform == "win32" else {})
archive = PYZ(found.pure)
programs = [
    EXE(
        archive,
        scripts,
        [("X utf8", None, "OPTION")],
        name=name,
        console=console,
        exclude_binaries=True,
        icon=None if sys.platform == "linux" else str(BUILD / "icon.png"),
        argv_emulation=sys.platform == "darwin",
    )
    for name, console in consoles.items()
]
folder = COLLECT(*programs, files, name="stillroom")
if sys.platform == "darwin":
    project = {"CFBundleTypeName": "Stillroom project", "CFBundleTypeExtensions": ["stillroom"], "CFBundleTypeRole": "Editor"}
    BUNDLE(
        folder,
        name="Stillroom.app",
        icon=str(BUILD / "icon.png"),
        version=VERSION,
        bundle_identifier="app.stillroom",
        info_plist={"CFBundleDocumentTypes": [project], "NSHighResolutionCapable": True},
    )
