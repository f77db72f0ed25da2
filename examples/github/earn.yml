# Earns a key for this repository's owner, by their number: someone else can take a name later.
# It has been tested against a local stand-in for GitHub only.
#
# The gate is served with:
#   lispy gate serve --publish-target --identity oidc --claim repository_owner_id \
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
        description: Run the target even if it is Python, which then runs in a sandbox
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
      - name: Install lispy and its sandbox
        run: |
          go install ./cmd/lispy
          sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Earn the key
        env:
          GATE_URL: ${{ inputs.gate }}
          ALLOW_PYTHON: ${{ inputs.python }}
        run: |
          # An ID token lasts five minutes, so lispy runs this for each request.
          # The audience is the URL that gets the token, so no other service would take it.
          cat > id-token <<'SCRIPT'
          #!/usr/bin/env bash
          set -o pipefail
          curl -sS --fail-with-body --header "Authorization: Bearer $ACTIONS_ID_TOKEN_REQUEST_TOKEN" \
            --get --data-urlencode "audience=$GATE_URL" "$ACTIONS_ID_TOKEN_REQUEST_URL" | jq -r .value
          SCRIPT
          chmod +x id-token
          lispy earn --token-command ./id-token --allow-python="$ALLOW_PYTHON" -- "$GATE_URL" > key.txt
          echo 'Your key is in the artifact "key" of this run.' >> "$GITHUB_STEP_SUMMARY"
      # GitHub masks a JWT in a log or a summary.
      - uses: actions/upload-artifact@v4
        with:
          name: key
          path: key.txt
          if-no-files-found: error
