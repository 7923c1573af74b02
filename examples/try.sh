#!/bin/sh
# Plays an example through in a repository of its own: try.sh shop|web-app|readme-update|spec-kit [NEW-FOLDER]
set -eu

example="$(cd "$(dirname "$0")" && pwd)/${1:-}"
if [ ! -d "$example/project" ]; then
    echo "Usage: $0 shop|web-app|readme-update|spec-kit [NEW-FOLDER]" >&2
    exit 2
fi
folder="${2:-$(mktemp -d)/$1}"

commit() {
    git add --all
    git -c user.name=Example -c user.email=example@example.com -c commit.gpgsign=false commit --quiet -m "$1"
}

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

mkdir "$folder"
cd "$folder"
echo "Working in $folder"
git init --quiet --initial-branch=main
cp -R "$example/project/." .
commit "Say what done means"

git checkout --quiet -b work
cp -R "$example/work/." .
# Ticked tasks with no proof yet are an error, which the next step mends.
show enforcer status || true
if grep -qs '^suite' enforcer.toml; then show enforcer verify --suite; else show enforcer verify --all; fi
if [ -d "$example/mended" ]; then
    show enforcer check --base main --replay || true
    cp -R "$example/mended/." .
    show enforcer verify --suite
fi
commit "Do the work and prove it"
show enforcer check --base main --replay
show enforcer done
