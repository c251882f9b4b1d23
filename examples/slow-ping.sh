#!/bin/sh
# Prints each reply that takes at least three times the average of the last minute.
#   ping example.com | examples/slow-ping.sh
setsuna --regex 'icmp_seq=(?P<seq>\d+) .*time=(?P<ms>\S+)' \
  -query "select 1 from pipe where C_TIME > ago('1m') having :ms >= 3 * avg(ms)"
