# Builds the command for Linux and macOS, and attaches it to the release of a tag such as v0.2.0.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest images, since a program needs at least the glibc that it was built with.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5

      - name: Check that the tag names this version
        run: '[[ $(cargo pkgid --package cargo-mantic) == *[#@]"${GITHUB_REF_NAME#v}" ]]'

      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --target "$TARGET"
          cargo +stable build --locked --release --package cargo-mantic --target "$TARGET"

      - name: Pack
        run: |
          archive="cargo-mantic-$TARGET.tar.gz"
          cp "target/$TARGET/release/cargo-mantic" .
          tar -czf "$archive" cargo-mantic LICENSE-APACHE LICENSE-MIT
          shasum -a 256 "$archive" >"$archive.sha256"

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: cargo-mantic-*.tar.gz*

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true

      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes cargo-mantic-*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
