#!/bin/sh
# An -event script. Its argument is the record, and its standard input is the whole event.
rows=$(sed 's/.*"rows":\(.*\)}$/\1/')
printf 'WARNING %s\n  for %s\n' "$rows" "$1"
