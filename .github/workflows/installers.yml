name: Installers

on:
  push:
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      model:
        description: The language model, by its name in the catalogue
        default: smollm3-3b

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, as the app needs a C library at least as new as the one that it was built with.
        os: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      MODEL: ${{ inputs.model || 'smollm3-3b' }}
      SIGNS_WINDOWS: ${{ secrets.WINDOWS_CERTIFICATE != '' }}
      SIGNS_MACOS: ${{ secrets.MACOS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install NSIS
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          printf '%s\n' 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"

      - name: Prepare to sign for Windows
        if: runner.os == 'Windows' && env.SIGNS_WINDOWS == 'true'
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/signing.pfx"
          certutil -user -p "$PASSWORD" -importPFX "$RUNNER_TEMP/signing.pfx"
          tool=$(find "/c/Program Files (x86)/Windows Kits/10/bin" -path '*/x64/signtool.exe' | sort | tail -n 1)
          echo "STILLROOM_SIGN='$(cygpath -m "$tool")' sign /a /fd SHA256 /td SHA256 /tr http://timestamp.digicert.com" >> "$GITHUB_ENV"

      - name: Prepare to sign for macOS
        if: runner.os == 'macOS' && env.SIGNS_MACOS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/signing.p12"
          security create-keychain -p "$PASSWORD" signing.keychain
          security default-keychain -s signing.keychain
          security set-keychain-settings signing.keychain
          security import "$RUNNER_TEMP/signing.p12" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -s -k "$PASSWORD" signing.keychain > /dev/null
          echo "STILLROOM_SIGN=codesign --force --deep --timestamp --options runtime --sign 'Developer ID Application'" >> "$GITHUB_ENV"

      - name: Build
        # The build's own copy of the model is kept where the trial cannot find it.
        run: STILLROOM_HOME="$RUNNER_TEMP/build-home" python installer/build.py --model "$MODEL"

      - name: Try it on Linux
        if: runner.os == 'Linux'
        run: |
          .venv/bin/python installer/trials/inputs.py trial
          sudo dpkg --install dist/*.deb
          cd trial && xvfb-run -a sh smoke.sh stillroom

      - name: Try it on Windows
        if: runner.os == 'Windows'
        run: |
          .venv/Scripts/python installer/trials/inputs.py trial
          "$(echo dist/*.exe)" //S
          app="$(cygpath "$LOCALAPPDATA")/Programs/Stillroom"
          (cd trial && sh smoke.sh "$app/stillroom.exe")
          "$app/uninstall.exe" //S

      - name: Try it on macOS
        if: runner.os == 'macOS'
        run: |
          .venv/bin/python installer/trials/inputs.py trial
          hdiutil attach dist/*.dmg -mountpoint "$RUNNER_TEMP/volume"
          cd trial && sh smoke.sh "$RUNNER_TEMP/volume/Stillroom.app/Contents/MacOS/stillroom"

      - uses: actions/upload-artifact@v4
        with:
          name: stillroom-${{ runner.os }}
          path: dist
          compression-level: 0
