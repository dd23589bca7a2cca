# Bash completion for weft: its own flags, and then whatever the command completes.
# shellcheck shell=bash

_weft() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} help i
  help=$("$1" --help 2>/dev/null)
  COMPREPLY=()

  # Values are usually files, which `-o default` offers when there is no reply.
  [[ ${COMP_LINE:0:COMP_POINT} == *' :::'* ]] && return

  # In the help, a flag that takes a value is followed by one space and that value's name.
  for ((i = 1; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[i]} != -* ]]; then
      declare -F _command_offset >/dev/null && _command_offset "$i"
      return
    fi
    [[ $help =~ \ "${COMP_WORDS[i]}"\ ([A-Z0-9:]|now) ]] && ((i++))
  done

  if ((i > COMP_CWORD)); then
    [[ $previous == --halt ]] &&
      mapfile -t COMPREPLY < <(compgen -W 'never {now,soon},{fail,success,done}=1' -- "$current")
  elif [[ $current == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$(grep -oE -- '--[a-z-]+' <<<"$help" | sort -u)" -- "$current")
  else
    mapfile -t COMPREPLY < <(compgen -c -- "$current")
  fi
}

complete -o default -F _weft weft
