# Checks the bundled specs at every push and pull request, and publishes the default branch's docs.
# It also tests on Windows and macOS. .ci/run has the other checks, which need more programs.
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

  windows:
    runs-on: windows-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: npm ci --ignore-scripts
      - run: npm run build
      - run: node build/generator/cli/main.js generate --check
      - run: npm run test:windows

  macos:
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: npm ci --ignore-scripts
      - run: npm run build
      - run: node build/generator/cli/main.js generate --check
      # What depends most on the system, and needs no other program.
      - run: >-
          npm test -- test/compiler/{cases,bundle,command-line} test/backends/{command,variants}.test
          test/server/{http,isolate,path-guard,streams,workspace} test/gateway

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
