#!/bin/bash
# Tries the installer that `build.py --wine` made: a silent install, the smoke test, an upgrade, and uninstalling.
set -euo pipefail
cd "$(dirname "$0")/../.."
# Without the build's Python on the path, so that the app has to bring all that it needs.
eval "$(cd installer && ../.venv/bin/python -c 'import wine; print(*(f"export {n}={v!r};" for n, v in wine.VARIABLES.items()))')"
unset WINEPATH
export LANG=C.UTF-8
setup=$(echo "$PWD"/dist/*-windows-*.exe) user="$WINEPREFIX/drive_c/users/$(id -un)"
app="$user/AppData/Local/Programs/Stillroom"
.venv/bin/python installer/trials/inputs.py build/wine/trial
cd build/wine/trial

wine "$setup" /S
wine reg query 'HKCU\Software\Classes\.stillroom' | grep -o Stillroom.Project
find "$user" -name Stillroom.lnk | grep -o "Start Menu.*"
sh smoke.sh wine "$app/stillroom.exe" </dev/null 2>&1 | cat
wine "$app/stillroomw.exe" doctor --json </dev/null 2>&1 | grep -o '{"ok": true'

cp ./*.stillroom "$app/mine.stillroom"
ln -f "$setup" alone.exe
wine alone.exe /S
ls "$app"/models/*.gguf
rm "$app"/models/*.gguf
status=0 && wine alone.exe /S || status=$?
[ $status = 3 ]
echo "ok: an upgrade keeps the model, and a missing one is reported"

wine "$app/uninstall.exe" /S
wineserver --wait
[ "$(ls "$app")" = mine.stillroom ]
rm -r "$app"
echo "The Windows installer works under Wine."
