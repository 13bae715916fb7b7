# Installs the programs that the tests need, and exports where they are. .ci/run sources it.

DEBIAN_PACKAGES=(bubblewrap git python3 zsh fish chromium sbcl sbcl-source cl-fiveam cl-swank cl-ppcre xvfb xdotool maim xterm fonts-dejavu-core redis-server nginx postgresql g++ make wine wine64)
TOOLS="${TOOLWRIGHT_CI_TOOLS:-${TMPDIR:-/tmp}/toolwright-ci-tools}"

if ! dpkg -s "${DEBIAN_PACKAGES[@]}" >/dev/null 2>&1; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${DEBIAN_PACKAGES[@]}" >/dev/null
fi

# Newer releases than Debian has. Set a variable to use a program that is installed already.
from_conda_forge() {
  local package=$1 program=$2 variable=$3
  if [ -z "${!variable:-}" ]; then
    command -v micromamba >/dev/null || { echo "Install micromamba, or set $variable to a current $program." >&2; exit 1; }
    [ -x "$TOOLS/$package/bin/$program" ] || micromamba create -q -y -p "$TOOLS/$package" -c conda-forge "$package"
    export "$variable=$TOOLS/$package/bin/$program"
  fi
}

from_conda_forge nodejs node CURRENT_NODE
from_conda_forge sbcl sbcl CURRENT_SBCL
from_conda_forge actionlint actionlint ACTIONLINT

# One file of @octokit/openapi, which is too large to be a devDependency.
if [ -z "${GITHUB_OPENAPI:-}" ]; then
  export GITHUB_OPENAPI="$TOOLS/octokit-openapi-24.0.0/api.github.com.json"
  [ -f "$GITHUB_OPENAPI" ] || (
    mkdir -p "$(dirname "$GITHUB_OPENAPI")" && cd "$(dirname "$GITHUB_OPENAPI")" &&
      tarball=$(npm pack --silent @octokit/openapi@24.0.0) &&
      tar -xzf "$tarball" package/generated/api.github.com.json &&
      mv package/generated/api.github.com.json . && rm -r "$tarball" package
  )
fi

# workerd, Deno and Bun, for dist/fetch.mjs. They are too large to be devDependencies.
if [ -z "${WEB_RUNTIMES:-}" ]; then
  export WEB_RUNTIMES="$TOOLS/web/node_modules/.bin"
  [ -x "$WEB_RUNTIMES/bun" ] || npm install --silent --prefix "$TOOLS/web" --no-audit --no-fund workerd@1.20261211.1 deno@2.9.6 bun@1.5.0
fi

# SQLite's driver. As a devDependency, it would be compiled for all who install this package from git.
if [ -z "${SQLITE_DRIVER:-}" ]; then
  export SQLITE_DRIVER="$TOOLS/sqlite/node_modules/better-sqlite3"
  [ -f "$SQLITE_DRIVER/build/Release/better_sqlite3.node" ] || (
    npm install --silent --prefix "$TOOLS/sqlite" --ignore-scripts --no-audit --no-fund better-sqlite3@12
    # Its install script would first try to download a binary.
    cd "$SQLITE_DRIVER" && JOBS=max npm run --silent build-release >/dev/null 2>&1 || { echo "better-sqlite3 did not compile." >&2; exit 1; }
  )
fi
