#!/bin/sh
# Write random passwords to the .env beside compose.yaml. Those that are there stay.
set -eu
umask 077
file=$(dirname "$0")/../.env
touch "$file"
chmod 600 "$file"
for name in GRAFANA_PASSWORD MONGO_ROOT_PASSWORD MONGO_WORKER_PASSWORD MONGO_PAGE_PASSWORD; do
    if ! grep -q "^$name=" "$file"; then
        printf '\n%s=%s\n' "$name" "$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')" >>"$file"
    fi
done
