#!/bin/sh
# Prints the worst paths while more than 5% of the last minute's requests have failed.
#   tail -F access.log | examples/error-rate.sh
setsuna --format access -trigger "status >= 500" \
  -query "select 1 from pipe where C_TIME > ago('1m')
          having count(*) >= 10 and sum(status >= 500) / count(*) > 0.05" \
  -eventquery "select path, count(*) as failures from pipe
               where status >= 500 and C_TIME > ago('1m')
               group by path order by failures desc limit 3"
