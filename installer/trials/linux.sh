#!/bin/bash
# Tries the Linux installers in `dist` in a clean Debian with no Python and no network. It needs root and debootstrap.
set -euo pipefail
cd "$(dirname "$0")/../.."
root="${TMPDIR:-/tmp}/clean-debian"
if [ ! -e "$root/home/analyst" ]; then
    # shellcheck disable=SC2016
    mirror="${MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)}"
    debootstrap --variant=minbase --include=xvfb,xauth,xdotool bookworm "$root" "$mirror" >/dev/null
    chroot "$root" useradd --create-home analyst
fi
find "$root/home/analyst" -mindepth 1 -delete
.venv/bin/python installer/trials/inputs.py "$root/home/analyst/trial"
cp dist/*-linux-*.deb "$root/home/analyst/stillroom.deb"
cp dist/*-linux-*.run "$root/home/analyst/stillroom.run"

cat >"$root/home/analyst/as-analyst.sh" <<'SCRIPT'
set -eu
if command -v python3; then exit 1; fi
app="$HOME/Mes applications/Stillroom é"
./stillroom.run --into "$app" --silent
stillroom="$HOME/.local/bin/stillroom"
chmod -R a-w "$app"
(cd trial && sh smoke.sh "$stillroom" && grep -o '"confined": true' doctor.json)
for start in cold warm warm; do
    began=$(date +%s%N)
    "$stillroom" &
    timeout 60 sh -c 'until xdotool search --onlyvisible --name "^Stillroom$" >/dev/null; do sleep 0.05; done'
    echo "The window shows in $((($(date +%s%N) - began) / 1000000)) ms from a $start start"
    kill $! && { wait $! || true; }
done
chmod -R u+w "$app"

echo '{"theme": "dark"}' >"$HOME/.local/share/Stillroom/settings.json"
touch "$app/models/earlier.gguf" && cp trial/*.stillroom "$app/mine.stillroom"
./stillroom.run --into "$app" --silent
[ -e "$app/models/earlier.gguf" ] && grep -q dark "$HOME/.local/share/Stillroom/settings.json" || exit 1
"$app/register.sh" --uninstall
[ "$(ls "$app")" = mine.stillroom ] && [ ! -L "$stillroom" ] || exit 1
echo "ok: an upgrade keeps settings and models, and uninstalling keeps projects"
SCRIPT

# shellcheck disable=SC2016
# The mounts and the missing network last only as long as this command.
unshare --net --mount bash -euc '
    mount --rbind /dev "$0/dev" && mount -t proc proc "$0/proc" && mount --rbind /sys "$0/sys"
    inside() { env -i PATH=/usr/sbin:/usr/bin HOME=/home/analyst LANG=C.UTF-8 LANGUAGE_MODEL="$1" chroot "${@:2}"; }
    inside "$1" "$0" chown -R analyst: /home/analyst
    inside "$1" --userspec=analyst:analyst "$0" sh -c "cd && xvfb-run -a sh as-analyst.sh"
    inside "$1" "$0" dpkg --install /home/analyst/stillroom.deb
    inside "$1" --userspec=analyst:analyst "$0" sh -c "cd && xvfb-run -a stillroom doctor"
    inside "$1" "$0" dpkg --purge stillroom
' "$root" "${LANGUAGE_MODEL:-yes}"
echo "Both Linux installers work."
