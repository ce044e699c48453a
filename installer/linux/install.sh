#!/bin/sh
# Installs Stillroom for this user, and opens it if there is a display. The app follows this script, as an archive.
set -eu
home="${XDG_DATA_HOME:-$HOME/.local/share}/stillroom-app" register=yes open=yes
while [ $# -gt 0 ]; do
    case "$1" in
    --into) home="$2" && shift ;;
    --portable) register=no ;;
    --silent) open=no ;;
    *) echo "Options: --into FOLDER, --portable (no menu entry or command), --silent (do not open it)" >&2 && exit 2 ;;
    esac
    shift
done
if [ -d "$home" ] && [ -n "$(ls -A "$home")" ] && [ ! -e "$home/register.sh" ] && [ ! -d "$home/models" ]; then
    echo "$home holds other files. Choose an empty folder with --into." >&2 && exit 2
fi

# Unpacked beside the old version first, so that a full disk or a damaged file leaves that one working.
echo "Installing Stillroom in $home"
mkdir -p "$home/models"
new=$(mktemp -d "$home/.new-XXXXXX")
trap 'rm -rf "$new"' EXIT
tail -n +@ARCHIVE_LINE@ "$0" | tar -xzf - -C "$new"
rm -rf "$home/_internal"
mv -f "$new/_internal" "$new/stillroom" "$new/register.sh" "$home"
[ ! -d "$new/models" ] || mv -f "$new/models"/* "$home/models"

[ $register = no ] || "$home/register.sh"
echo "Done. To uninstall, run: '$home/register.sh' --uninstall"
[ $open = no ] || [ -z "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ] || "$home/stillroom" >/dev/null 2>&1 &
exit 0
