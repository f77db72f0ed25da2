# Earns a key in the name of this repository's owner. It has been tested against a local
# stand-in for GitHub only.
#
# The gate is served with:
#   lispy gate serve --publish-target --identity oidc --claim repository_owner \
#     --issuer https://token.actions.githubusercontent.com --audience GATE_URL
# Put this file in .github/workflows of a repository of your own, and run it from the Actions tab.
name: Earn a key

on:
  workflow_dispatch:
    inputs:
      gate:
        description: The gate's URL, which is also the audience of the token
        required: true
      lispy:
        description: The repository to build lispy from, as OWNER/NAME
        required: true
      python:
        description: Run the target even if it is Python, which can then do whatever this job can
        type: boolean
        default: false

permissions:
  contents: read
  id-token: write

defaults:
  run:
    shell: bash

jobs:
  earn:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ inputs.lispy }}
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Install lispy
        run: go install ./cmd/lispy
      - name: Earn the key
        env:
          GATE_URL: ${{ inputs.gate }}
          ALLOW_PYTHON: ${{ inputs.python }}
        run: |
          # The audience is the URL that gets the token, so no other service would take it.
          curl -sS --fail-with-body --header "Authorization: Bearer $ACTIONS_ID_TOKEN_REQUEST_TOKEN" \
            --get --data-urlencode "audience=$GATE_URL" "$ACTIONS_ID_TOKEN_REQUEST_URL" |
            jq -r .value |
            lispy earn --token-file - --allow-python="$ALLOW_PYTHON" -- "$GATE_URL" > key.txt
          { echo 'Your key:'; echo; sed 's/^/    /' key.txt; } >> "$GITHUB_STEP_SUMMARY"
