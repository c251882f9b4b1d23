#!/bin/sh
# Runs warn.sh when the CPU is busy and the last five samples waited for I/O over 10% of the time.
#   sar -u 1 | examples/io-wait.sh
setsuna --format table -trigger "idle < 90" \
  -query "select avg(iowait) as iowait
          from (select * from pipe order by PKEYIDX desc limit 5) having iowait > 10" \
  -event "'$(dirname "$0")/warn.sh'"
