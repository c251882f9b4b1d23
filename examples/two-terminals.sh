#!/bin/sh
# One process's rule reads another's stream: a limit is set and changed while the rule runs. Each
# function could as well be typed in a terminal of its own.

rule() {
  setsuna -stream load -column "host load" -query "select 1 where :load + 0 > newest(limits.column0)"
}

set_limit() {
  echo "$1" | setsuna -stream limits > /dev/null
}

rows_seen() {
  until setsuna sql "select count(*) as n from load" 2> /dev/null | grep -q ":$1}"; do sleep 0.1; done
}

{
  rows_seen 0
  set_limit 8
  echo "web1 5"
  echo "web2 9"
  rows_seen 2
  set_limit 4
  echo "web3 5"
} | rule
