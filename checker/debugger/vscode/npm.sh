#!/bin/sh
# Usage: npm.sh package|check|test
# It works on a copy under build/, so that the checkout holds no node_modules.
set -eu
here=$(dirname -- "$(readlink -f -- "$0")")
root=${here%/checker/*}
command -v npm >/dev/null || {
  echo "This needs Node.js 20 or newer, with npm. Nothing else in the lab does." >&2
  exit 3
}
mkdir -p "$root/build/vscode"
cd "$root/build/vscode"
rm -rf src test out pages page_tests
cp -R "$here/." .
cp -R "$root/checker/report/page" pages
[ ! -d "$root/checker/tests" ] || cp -R "$root/checker/tests/pictures" page_tests
if ! cmp -s package-lock.json node_modules/installed.json; then
  npm ci --ignore-scripts --no-audit --no-fund --loglevel error
  cp package-lock.json node_modules/installed.json
fi
KERNEL_LAB=$root npm run --silent "$1"
[ "$1" != package ] || echo "To install it: code --install-extension build/kernel-lab.vsix"
