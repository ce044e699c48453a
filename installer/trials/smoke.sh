#!/bin/sh
# Uses an installed Stillroom, whose command is the arguments. Run it in a folder that inputs.py filled.
set -eu
expect() {
    wanted="$1" && shift
    if reply=$("$@" --json --quiet) && printf %s "$reply" | grep -q "$wanted"; then
        echo "ok: $wanted"
    else
        echo "FAILED: $* did not give $wanted, but: $reply" && exit 1
    fi
}
project="Café trial.stillroom"
rm -f "$project"
expect '^{"ok": true' "$@" doctor
printf %s "$reply" >doctor.json
if [ "${LANGUAGE_MODEL:-yes}" != none ]; then
    grep -o "It loads and replies" doctor.json
fi
export STILLROOM_MODEL=none
expect '"rows": 2400' "$@" add "$project" customers.csv
expect '"status": "done"' "$@" analyze "$project" --target churned --seconds 10 --yes
expect '"rows": [1-9]' "$@" predict "$project" new_customers.csv --reasons --out scored.xlsx
expect '\[\[2400\]\]' "$@" ask "$project" "How many customers are there?"
expect '"name": "scored"' "$@" add "$project" scored.xlsx
expect '"name": "scan.pdf"' "$@" add "$project" scan.pdf
expect '"page": 1, "quote": "[^"]*Solheim' "$@" ask "$project" "Who manages the warehouse in Bergen?"
for suffix in pdf pptx docx xlsx html ipynb; do
    expect "report.$suffix" "$@" export "$project" "report.$suffix"
done
expect '"intact": true' "$@" check "$project"
