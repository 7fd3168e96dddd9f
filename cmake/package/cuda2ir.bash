# shellcheck shell=bash
# The programs say what may come next. Where they say nothing, it is a file.

_cuda2ir() {
  local words word
  # COMP_WORDS is also split at '=', which the program wants whole.
  read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
  [[ ${COMP_LINE:COMP_POINT-1:1} != [[:space:]] ]] || words+=("")
  word=${words[-1]}
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
  [[ $COMP_WORDBREAKS != *=* ]] || COMPREPLY=("${COMPREPLY[@]#*=}")
  if ((${#words[@]} == 2 && ${#COMPREPLY[@]})) && [[ $word != -* ]]; then
    # The first word is a subcommand or a file.
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
  fi
}
complete -o default -F _cuda2ir cuda2ir

_cuda2ir_run() {
  COMPREPLY=()
  [[ $2 == -* ]] || return 0
  mapfile -t COMPREPLY < <(compgen -W "$("${1/#\~/$HOME}" --help | grep -oE -e '--[a-z][-a-z]*' | sort -u)" -- "$2")
}
complete -o default -F _cuda2ir_run cuda2ir-run
