name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      # Holds the tools and the compiled DataFusion, which is most of a cold build.
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/asktab
            ~/.cargo/registry
          key: pages-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
          restore-keys: pages-
      - run: rustup update stable && cargo xtask dist --site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist
      - id: deployment
        uses: actions/deploy-pages@v4
