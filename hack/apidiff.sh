#!/usr/bin/env bash
# Usage: apidiff.sh APIDIFF COMMIT. Fails if the module's exported Go names break code that was written against COMMIT.
set -euo pipefail
apidiff=$1 base=$2

if ! git cat-file -e "$base^{commit}" 2>/dev/null; then
  echo "apidiff: NOT CHECKED, since commit $base is not in this clone. If it is shallow, run git fetch --unshallow." >&2
  exit 0
fi

old=$(mktemp -d)
trap 'rm -rf "$old"' EXIT
git archive "$base" | tar -x -C "$old"
rm -rf "$old/hack" # Programs for developers, which nothing can import.
module=$("${GO:-go}" list -m)
(cd "$old" && "$apidiff" -m -w api "$module")

# It exits with 0 whatever it finds, and names on standard error each internal package that it leaves out.
broken=$("$apidiff" -m -incompatible "$old/api" "$module" 2> >(grep -v '^Ignoring internal package' >&2))
if [[ -n $broken ]]; then
  printf 'apidiff: incompatible with %s:\n%s\n' "$base" "$broken" >&2
  exit 1
fi
echo "apidiff: nothing is incompatible with $base."
