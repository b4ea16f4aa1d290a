name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  site:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && cargo xtask dist --site
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: dist
      - uses: actions/upload-artifact@v4
        with:
          name: archive-site
          path: target/archive/*.tar.gz

  program:
    needs: site
    strategy:
      matrix:
        # An older Ubuntu, so that the program runs on older C libraries too.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: site
          path: dist
      - run: rustup update stable && cargo xtask dist --program
      - name: Ask the packed program a question
        run: |
          mkdir unpacked
          tar -xzf target/archive/*.tar.gz -C unpacked --strip-components=1
          printf 'city,revenue\nAstana,40\nAlmaty,2\n' > sales.csv
          unpacked/asktab ask sales.csv -q "total revenue" --json | jq -e '.rows == [[42]]'
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.os }}
          path: target/archive/*.tar.gz

  publish:
    needs: program
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          merge-multiple: true
      - run: |
          sha256sum ./*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" ./*.tar.gz SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
