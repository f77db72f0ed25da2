# Answers comments on issues and discussions through a served gate. It has been tested
# against a local stand-in for GitHub only.
#
# Serve the gate with:  lispy gate serve --identity relay --relay-token-file token.txt
# Put this file in .github/workflows on the default branch, and give the repository
# the variable GATE_URL and the secret GATE_RELAY_TOKEN.
#
# A comment is a stranger's text. It goes from the event's file through jq to curl, and
# is never in an expression, a variable or a command line.
name: Gate

on:
  issue_comment:
    types: [created]
  discussion_comment:
    types: [created]

permissions:
  issues: write
  pull-requests: write # issue_comment is also the event of a comment on a pull request
  discussions: write

defaults:
  run:
    shell: bash

jobs:
  reply:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - name: Ask the gate
        env:
          GATE_URL: ${{ vars.GATE_URL }}
          GATE_RELAY_TOKEN: ${{ secrets.GATE_RELAY_TOKEN }}
        run: |
          jq '{id: .comment.user.login, text: .comment.body}' "$GITHUB_EVENT_PATH" > request.json
          answered=$(curl -sS --fail-with-body --retry 5 --output answer.json --write-out '%{http_code} %{redirect_url}' \
            --header "Authorization: Bearer $GATE_RELAY_TOKEN" --header 'Content-Type: application/json' \
            --data-binary @request.json "${GATE_URL%/}/v1/replies")
          # A redirect is not followed, since the token would go with it.
          if [ "${answered%% *}" != 200 ]; then
            echo "::error::The gate redirects ($answered). If you trust that address, put it in GATE_URL." >&2
            exit 1
          fi
          if ! jq -e '.reply | type == "string"' answer.json > /dev/null; then
            echo '::error::GATE_URL does not answer as a gate does.' >&2
            exit 1
          fi

      # What is posted with the workflow's own token starts no workflow.
      - name: Post its reply, if it has one
        env:
          TOKEN: ${{ github.token }}
        run: |
          jq -e '.reply != ""' answer.json > /dev/null || exit 0
          post() {
            curl -sS --fail-with-body --header "Authorization: Bearer $TOKEN" --header 'Content-Type: application/json' --data-binary @- "$1"
          }
          if [ "$GITHUB_EVENT_NAME" = issue_comment ]; then
            number=$(jq '.issue.number' "$GITHUB_EVENT_PATH")
            jq '{body: .reply}' answer.json | post "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$number/comments" > /dev/null
            exit
          fi
          # A discussion's threads are one deep, so the reply goes to the comment that opens the thread.
          jq '{
            query: "query($id: ID!) { node(id: $id) { ... on DiscussionComment { id replyTo { id } } } }",
            variables: {id: .comment.node_id}
          }' "$GITHUB_EVENT_PATH" | post "$GITHUB_GRAPHQL_URL" > thread.json
          jq --slurpfile answer answer.json --slurpfile thread thread.json '{
            query: "mutation($input: AddDiscussionCommentInput!) { addDiscussionComment(input: $input) { comment { id } } }",
            variables: {input: {discussionId: .discussion.node_id, replyToId: ($thread[0].data.node | .replyTo.id // .id), body: $answer[0].reply}}
          }' "$GITHUB_EVENT_PATH" | post "$GITHUB_GRAPHQL_URL" | jq -e 'if .errors then error(.errors[0].message) else true end' > /dev/null
