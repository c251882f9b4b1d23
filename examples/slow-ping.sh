#!/bin/sh
# Prints each reply that takes at least three times the average of the last minute.
#   ping example.com | examples/slow-ping.sh
grep --line-buffered 'time=' | grep --line-buffered -o 'icmp_seq.*' |
  setsuna -column "seq ttl time unit" \
    -query "select 1 from pipe where C_TIME > ago('1m') having :time >= 3 * avg(time)"
