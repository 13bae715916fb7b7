# Checks the bundled specs at every push and pull request, and publishes the default branch's docs.
# .ci/run has the other checks, which need more programs.
name: Toolwright

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # With scripts, the install would generate, and hide stale output.
      - run: npm ci --ignore-scripts
      - run: npm run build
      - run: node build/generator/cli/main.js check --strict --format github
      - run: node build/generator/cli/main.js generate --check
      - run: node build/generator/cli/main.js diff --against test/baseline.json
      - run: node build/generator/cli/main.js docs --out _site
      - uses: actions/upload-pages-artifact@v4
        with:
          path: _site

  publish:
    if: github.event_name == 'push' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    needs: check
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
