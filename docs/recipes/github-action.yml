# Copy it to .github/workflows/, and put Mantic's repository and a release's tag in place of
# OWNER/mantic@vX.Y.Z.
name: Mantic

on: pull_request

permissions:
  contents: read

jobs:
  mantic:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/mantic@vX.Y.Z
        with:
          known: base
