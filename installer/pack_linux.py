"""A .deb, and one file that installs without root."""

import os
import platform
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from app import INSTALLER, PROJECT, VERSION, App
from start import ROOT, run

FILES = INSTALLER / "linux"


def pack(app: App) -> list[Path]:
    root = app.work / "root"
    shutil.rmtree(root, ignore_errors=True)
    home = shutil.copytree(app.folder, root / "opt" / "stillroom", symlinks=True, copy_function=os.link)
    if app.model:
        (home / "models").mkdir()
        shutil.copyfile(app.model, home / "models" / app.model.name)
    shutil.copy(FILES / "register.sh", home)
    for source, place in (
        (FILES / "stillroom.desktop", "applications"),
        (FILES / "stillroom.xml", "mime/packages"),
        (ROOT / "resources" / "icons" / "stillroom.svg", "icons/hicolor/scalable/apps"),
    ):
        for share in (root / "usr" / "share", home / "_internal" / "share"):
            (share / place).mkdir(parents=True)
            shutil.copy(source, share / place)
    run("chmod", "-R", "u+rwX,go=rX", root)
    with ThreadPoolExecutor() as pool:
        return [made.result() for made in (pool.submit(_deb, app, root), pool.submit(_one_file, app, home))]


def _deb(app: App, root: Path) -> Path:
    (root / "usr" / "bin").mkdir()
    (root / "usr" / "bin" / "stillroom").symlink_to("/opt/stillroom/stillroom")
    control = {
        "Package": "stillroom",
        "Version": VERSION,
        "Architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
        "Maintainer": "Stillroom",
        "Section": "science",
        "Priority": "optional",
        "Installed-Size": sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
        "Depends": f"libc6 (>= {platform.libc_ver()[1]})",
        "Description": PROJECT["description"],
    }
    (root / "DEBIAN").mkdir(0o755)
    (root / "DEBIAN" / "control").write_text("".join(f"{name}: {value}\n" for name, value in control.items()), "utf-8")
    run("dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", root, app.output("deb"))
    return app.output("deb")


def _one_file(app: App, home: Path) -> Path:
    """A shell script with an archive after it. gzip, as it is the one format that every system can unpack."""
    out = app.output("run")
    script = (FILES / "install.sh").read_text("utf-8")
    out.write_text(script.replace("@ARCHIVE_LINE@", str(script.count("\n") + 1)), "utf-8")
    run("sh", "-c", 'tar --owner=0 --group=0 -czf - -C "$1" . >> "$2"', "sh", home, out)
    out.chmod(0o755)
    return out
