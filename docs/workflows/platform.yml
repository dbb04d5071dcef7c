# Copy to .github/workflows/. What to set up is in docs/workflow.md of pulumi-gpu-platform.
name: platform

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  push:
    branches: [main]
  schedule:
    - cron: "17 5 * * 1-5"

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
  PULUMI_SKIP_UPDATE_CHECK: "true"
  GATES: data,clusters,pools,access,disruption,gpu-loss=0

jobs:
  # Needs no secret and no private runner, so it is all that a fork gets.
  diff:
    runs-on: ubuntu-latest
    permissions: &commenting
      contents: read
      pull-requests: write
    strategy: &each-environment
      fail-fast: false
      matrix:
        environment: &environments [staging, production]
    env: &of-pull-request
      ENVIRONMENT: ${{ matrix.environment }}
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - &checkout
        uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - &node
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - run: npx --no gpu-platform check "$ENVIRONMENT.yaml"
      - &labels
        name: Read the exceptions
        if: github.event_name == 'pull_request'
        env:
          LABELS: ${{ toJSON(github.event.pull_request.labels.*.name) }}
        run: jq -r '"ALLOWED=" + (map(select(startswith("allow:"))[6:]) | join(","))' <<<"$LABELS" >>"$GITHUB_ENV"
      - name: Diff
        if: github.event_name == 'pull_request'
        run: |
          npx --no gpu-platform diff --base "$BASE" "$ENVIRONMENT.yaml" --fail-on "$GATES" --allow="$ALLOWED" |
            tee -a "$GITHUB_STEP_SUMMARY" "$RUNNER_TEMP/diff.$ENVIRONMENT.review.md"
      # A fork's token cannot comment, so its review is the job's summary.
      - &comment
        name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          shopt -s nullglob
          issues="repos/$GITHUB_REPOSITORY/issues"
          for review in "$RUNNER_TEMP"/*.review.md; do
            name=$(basename "$review" .review.md)
            export MARK="<!-- gpu-platform review $name -->"
            [ -s "$review" ] || echo "## $name failed. See the log of this run." >"$review"
            ids=$(gh api --paginate "$issues/$NUMBER/comments" \
              --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id')
            if [ -n "$ids" ]; then where=(-X PATCH "$issues/comments/${ids%%$'\n'*}"); else where=("$issues/$NUMBER/comments"); fi
            { echo "$MARK"; cat "$review"; } | gh api --silent "${where[@]}" -F body=@-
          done

  review:
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    needs: diff
    runs-on: ${{ vars.PLATFORM_RUNNER || 'ubuntu-latest' }}
    environment: ${{ matrix.environment }}-preview
    permissions: *commenting
    concurrency: review-${{ matrix.environment }}-${{ github.event.number }}
    strategy: *each-environment
    env: *of-pull-request
    steps:
      - *checkout
      - *node
      - run: npm ci
      - &pulumi
        uses: pulumi/actions@v7
      - *labels
      # A part's stack is ENVIRONMENT-PART. Without a base, or if more than platform files changed, every part runs.
      - &stacks
        name: Find the stacks
        run: |
          parts() { npx --no gpu-platform "$@" --json "$ENVIRONMENT.yaml" | jq -r '.parts // [""] | .[]'; }
          {
            [ -z "$BASE" ] || parts diff --base "$BASE"
            if [ -z "$BASE" ] || ! git diff --quiet "$BASE" -- . ':!*.yaml' ':!*.md' ||
              ! git diff --quiet "$BASE" -- 'Pulumi*.yaml'; then parts check; fi
          } | awk -v name="$ENVIRONMENT" '!seen[$0]++ { print ($0 == "" ? name : name "-" $0) }' >"$RUNNER_TEMP/stacks"
      - name: Review
        env: &passphrase
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
        run: |
          mapfile -t stacks <"$RUNNER_TEMP/stacks"
          for stack in "${stacks[@]}"; do
            npx --no gpu-platform review --stack "$stack" --refresh --fail-on "$GATES" --allow="$ALLOWED" \
              >"$RUNNER_TEMP/$stack.review.md" || failed=1
          done
          exit "${failed:-0}"
      - *comment

  drift:
    if: github.event_name == 'schedule'
    runs-on: ${{ vars.PLATFORM_RUNNER || 'ubuntu-latest' }}
    environment: ${{ matrix.environment }}-preview
    strategy: *each-environment
    env:
      ENVIRONMENT: ${{ matrix.environment }}
      BASE: ""
    steps:
      - *checkout
      - *node
      - run: npm ci
      - *pulumi
      - *stacks
      - name: Look for drift, and for credentials that are due
        env: *passphrase
        run: |
          mapfile -t stacks <"$RUNNER_TEMP/stacks"
          for stack in "${stacks[@]}"; do
            npx --no gpu-platform review --stack "$stack" --refresh --fail-on changes || failed=1
            npx --no gpu-platform status "$ENVIRONMENT.yaml" --stack "$stack" || failed=1
          done
          exit "${failed:-0}"

  # An `up` renews the credentials that are due, so a scheduled run that found something asks for one.
  up:
    if: >-
      !cancelled() && needs.diff.result == 'success' &&
      (github.event_name == 'push' || needs.drift.result == 'failure')
    needs: [diff, drift]
    runs-on: ${{ vars.PLATFORM_RUNNER || 'ubuntu-latest' }}
    environment: ${{ matrix.environment }}
    permissions:
      actions: read
      contents: read
      pull-requests: read
    concurrency: up-${{ matrix.environment }}
    strategy:
      max-parallel: 1
      matrix:
        environment: *environments
    env:
      ENVIRONMENT: ${{ matrix.environment }}
    steps:
      - *checkout
      - *node
      - run: npm ci
      - *pulumi
      # From the last run that succeeded, so that what a failed or skipped one left is deployed too.
      - name: Find what was merged since, and its exceptions
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          base=$(gh run list --workflow "$GITHUB_WORKFLOW" --branch main --event push --status success --limit 1 \
            --json headSha --jq '.[0].headSha // ""')
          git cat-file -e "$base^{commit}" 2>/dev/null || base=""
          allowed=$(git rev-list --first-parent "${base:-HEAD~1}..HEAD" | while read -r commit; do
            gh api "repos/$GITHUB_REPOSITORY/commits/$commit/pulls" \
              --jq '.[] | select(.merged_at) | .labels[].name | select(startswith("allow:"))[6:]'
          done | paste -sd,)
          [ "$GITHUB_EVENT_NAME" = push ] || base=""
          printf 'BASE=%s\nALLOWED=%s\n' "$base" "$allowed" >>"$GITHUB_ENV"
      - *stacks
      - name: Deploy
        env: *passphrase
        run: |
          gates() { npx --no gpu-platform review --fail-on "$GATES" --allow="$ALLOWED" "$@" | tee -a "$GITHUB_STEP_SUMMARY"; }
          mapfile -t stacks <"$RUNNER_TEMP/stacks"
          for stack in "${stacks[@]}"; do
            code=0
            gates --stack "$stack" --refresh || code=$?
            # A refresh logs in with the credentials in the state. If it fails, renewed ones must get there first.
            if [ "$code" = 1 ]; then
              gates --stack "$stack"
              pulumi up --stack "$stack" --yes --skip-preview || true
              gates --stack "$stack" --refresh
            elif [ "$code" != 0 ]; then
              exit "$code"
            fi
            pulumi up --stack "$stack" --refresh --yes --skip-preview
          done
