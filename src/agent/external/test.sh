#!/bin/sh
# Compiles the project as it now is, and runs the failing tests, or those given as Class::method or Class.
# Exit code 0: they pass. 1: they do not. 2: they could not be run.
set -eu

dir=$(dirname -- "$0")
name=$(basename -- "$(mktemp -u)")
printf '%s %s\n' "$name" "$*" >"$dir/requests"

answer=$dir/answers/$name
until [ -e "$answer" ]; do sleep 0.05; done
tail -n +2 "$answer"
exit "$(head -n 1 "$answer")"
