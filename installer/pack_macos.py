"""An .app in a .dmg."""

import shutil
from pathlib import Path

from app import App
from start import run


def pack(app: App) -> list[Path]:
    volume, out = app.work / "volume", app.output("dmg")
    shutil.rmtree(volume, ignore_errors=True)
    bundle = shutil.copytree(app.folder, volume / app.folder.name, symlinks=True)
    if app.model:
        (models := bundle / "Contents" / "Resources" / "language").mkdir()
        shutil.copyfile(app.model, models / app.model.name)
        (bundle / "Contents" / "models").symlink_to("Resources/language")
    run("codesign", "--force", "--deep", "--sign", "-", bundle)  # Adding the model broke PyInstaller's seal.
    app.sign(bundle)
    (volume / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-volname", "Stillroom", "-srcfolder", volume, "-format", "UDZO", "-ov", out)
    app.sign(out)
    return [out]
