#!/bin/sh
# Gives this user a menu entry, the file type and the `stillroom` command. With --uninstall, removes them and the app.
set -eu
home=$(cd "$(dirname "$0")" && pwd) share="${XDG_DATA_HOME:-$HOME/.local/share}" command="$HOME/.local/bin/stillroom"
if [ "${1:-}" = --uninstall ]; then
    if [ "$(readlink "$command")" = "$home/stillroom" ]; then
        rm -f "$command" "$share/applications/stillroom.desktop" "$share/mime/packages/stillroom.xml" \
            "$share/icons/hicolor/scalable/apps/stillroom.svg"
    fi
    # By name, as the user may have saved a project in this folder.
    rm -rf "$home/_internal" "$home/stillroom" "$home/register.sh" "$home/models"/*.gguf
    rmdir "$home/models" "$home" 2>/dev/null || true
else
    mkdir -p "$share" "$(dirname "$command")"
    ln -sf "$home/stillroom" "$command"
    cp -R "$home/_internal/share/." "$share"
    # A desktop entry has its own rules of quoting.
    quoted=$(printf %s "$home/stillroom" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
    { grep -v ^Exec= "$home/_internal/share/applications/stillroom.desktop" && printf 'Exec="%s" %%F\n' "$quoted"; } \
        >"$share/applications/stillroom.desktop"
fi
update-mime-database "$share/mime" >/dev/null 2>&1 || true
update-desktop-database "$share/applications" >/dev/null 2>&1 || true
