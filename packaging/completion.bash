# shellcheck shell=bash
# Completes commands, options and their choices, all from the program's own help.

_setsuna() {
  local word=$2 before=$3 help words
  help=$("$1" --help 2>/dev/null)
  # The line of the option before, from its value on. One with no value has a space there.
  words=$(awk -v name="$before" '/^  -/ && ($1 == name || "-" $1 == name || $1 == "-" name) {
    print substr($0, length($1) + 4) }' <<<"$help")
  if [[ $before == -* && $words == [![:space:]]* ]]; then
    if [[ $before == *-format && $words == NAME* ]]; then
      words=$(sed -E 's/^NAME|\([^)]*\)|,| or / /g' <<<"$words")
    elif [[ ${words%% *} == *'|'* ]]; then
      words=${words%% *} words=${words//|/ }
    else
      return
    fi
  elif [[ $word == -* ]]; then
    words=$(sed -nE 's/^  (-[a-z-]+).*/\1/p' <<<"$help")
  elif ((COMP_CWORD == 1)); then
    words=$(sed -nE 's/^       setsuna ([a-z]+).*/\1/p' <<<"$help")
  else
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _setsuna setsuna
