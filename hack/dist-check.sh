#!/usr/bin/env bash
# Uses a release archive as someone would who has no checkout. `make dist-check` runs it.
set -euo pipefail
archive=$1 version=$2

fail() {
  echo "dist-check: $*" >&2
  exit 1
}

elsewhere=$(mktemp -d)
trap 'rm -rf "$elsewhere"' EXIT
tar -xzf "$archive" -C "$elsewhere"
cp testdata/traces/clean/watch.jsonl.gz "$elsewhere/clean.jsonl.gz"
cp testdata/traces/violations/watch.jsonl.gz "$elsewhere/violations.jsonl.gz"
go build -o "$elsewhere/operator" ./examples/operator
assets=$(go run ./hack/servers -assets)
cd "$elsewhere"

# The linker ignores a -X for a variable that has moved.
for program in upgrade-monitor upgrade-rehearsal; do
  said=$("./$program" --version)
  [[ $said == "$program version $version" ]] || fail "the version is not $version: $said"
done

expect_exit() {
  local want=$1 got=0
  shift
  "$@" >output.txt 2>&1 || got=$?
  ((got == want)) || fail "$* exited $got, not $want: $(cat output.txt)"
}
expect_exit 0 ./upgrade-monitor check clean.jsonl.gz
expect_exit 1 ./upgrade-monitor check violations.jsonl.gz --no-builtin-exceptions --artifact-dir out
grep -q '<failure type="fail"' out/junit_upgrade-conformance.xml || fail "the JUnit holds no failure"
[[ -s out/upgrade-conformance-summary.html ]] || fail "there is no summary page"

# With no Go, and so no module cache, within reach.
expect_exit 1 env -i KUBEBUILDER_ASSETS="$assets" ./upgrade-rehearsal --operator example \
  --manifests examples/operator --only scale-up --quiet 2s --artifact-dir rehearsed -- ./operator --bug
grep -q 'example \[scale-up\]' output.txt || fail "the rehearsal missed the bug: $(cat output.txt)"

for page in README.md docs/*.md; do
  while read -r link; do
    [[ -e $(dirname "$page")/$link ]] || fail "$page links to $link: add it to .goreleaser.yaml"
  done < <(grep -oE '\]\([^)#:]+[)#]' "$page" | sed -E 's/^..//; s/.$//')
done

echo "$archive judges traces and rehearses an operator outside the checkout, and holds all that its manual links to."
