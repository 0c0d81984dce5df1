# shellcheck shell=bash
_complete_toyforge() {
  mapfile -t COMPREPLY < <("$1" --complete -- "${COMP_WORDS[@]:0:COMP_CWORD+1}" 2> /dev/null)
}
complete -F _complete_toyforge -o default toyforge ./inv
