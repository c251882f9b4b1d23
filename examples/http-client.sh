#!/bin/sh
# Sends records in each of the usual ways to:
#   setsuna -httpserver -trigger "load > 4"
set -e
url=${1:-http://127.0.0.1:8080/}
send() { curl --silent --show-error --fail-with-body "$@"; }

send "$url?host=web1&load=0.5"
send "$url" -d host=web2 -d load=4.5
send "$url" -d '{"host": "web3", "load": 7.5, "region": "east"}'
printf '%s\n' '{"host": "web4", "load": 1}' '{"host": "web5", "load": 9}' |
  gzip | send "$url" -H 'Content-Encoding: gzip' --data-binary @-
