# The tools that .ci/run needs, at pinned versions. Each need_ function installs
# one if it can, and otherwise calls skip. All but system packages go in .ci/tools.

golangci_lint_version=v2.15.0
typescript_version=5.9.3
python_linters=(python=3.11 ruff=0.16.9 mypy=2.3.0)
actionlint_version=1.7.12
mcp_client_version=1.32.3
python_versions=(3.9 3.14)

tools=$PWD/.ci/tools
PATH=$tools:$PATH
skipped=()

# skip WHAT WHY fails, and under CI=true ends the script.
skip() {
  if [ "${CI:-}" = true ]; then
    echo "cannot check $1: $2" >&2
    exit 1
  fi
  echo "skipping $1: $2" >&2
  skipped+=("$1: $2")
  return 1
}

# go_tool PACKAGE VERSION
go_tool() {
  go version -m "$tools/${1##*/}" 2>/dev/null | grep -qF "$2" || GOBIN=$tools go install "$1@$2"
}

# conda_tools FOLDER PACKAGE...
conda_tools() {
  local prefix=$tools/$1
  shift
  [ "$(cat "$prefix/pins" 2>/dev/null)" = "$*" ] && return
  command -v micromamba >/dev/null && micromamba create -y -q -p "$prefix" -c conda-forge "$@" >/dev/null && echo "$*" >"$prefix/pins"
}

# need_package COMMAND DEBIAN-PACKAGE WHAT
need_package() {
  command -v "$1" >/dev/null && return
  local as_root=(env)
  [ "$(id -u)" = 0 ] || as_root=(sudo -n)
  if command -v apt-get >/dev/null && "${as_root[@]}" apt-get update -qq 2>/dev/null && "${as_root[@]}" apt-get install -y -qq "$2" >/dev/null; then
    return
  fi
  skip "$3" "install $1 (in Debian, the package $2)"
}

need_golangci_lint() {
  go_tool github.com/golangci/golangci-lint/v2/cmd/golangci-lint "$golangci_lint_version" || skip "the lint" "golangci-lint did not install"
}

need_python_linters() {
  conda_tools linters "${python_linters[@]}" || skip "the embedded Python" "ruff and mypy are fetched with micromamba"
}

need_typescript() {
  conda_tools typescript "typescript=$typescript_version" || skip "the page's script" "TypeScript is fetched with micromamba"
}

need_actionlint() {
  conda_tools actionlint "actionlint=$actionlint_version" || skip "the workflows" "actionlint is fetched with micromamba"
}

need_pythons() {
  for version in "${python_versions[@]}"; do
    conda_tools "python-$version" "python=$version" || skip "proofs across versions of Python" "CPython $version is fetched with micromamba" || return
    export LISPY_TEST_PYTHONS=$tools/python-$version/bin/python3${LISPY_TEST_PYTHONS:+:$LISPY_TEST_PYTHONS}
  done
  command -v python3 >/dev/null || PATH=$PATH:$tools/python-$version/bin
}

need_mcp_client() {
  local modules=$tools/mcp/node_modules
  if ! grep -qF "\"version\": \"$mcp_client_version\"" "$modules/@modelcontextprotocol/sdk/package.json" 2>/dev/null; then
    need_package npm npm "the MCP server under a real client" || return
    npm install --silent --ignore-scripts --prefix "$tools/mcp" "@modelcontextprotocol/sdk@$mcp_client_version" ||
      skip "the MCP server under a real client" "its SDK did not install" || return
  fi
  export NODE_PATH=$modules
}

# The corpus is another project's, so it is looked for and never installed.
need_corpus() {
  local beside=$PWD/../shared/cases/lispy-conformance.json
  if [ -z "${LISPY_CONFORMANCE:-}" ] && [ -f "$beside" ]; then
    export LISPY_CONFORMANCE=$beside
  fi
  [ -f "${LISPY_CONFORMANCE:-}" ] || skip "conformance" "set LISPY_CONFORMANCE, as docs/architecture.md says"
}
