_complete_toyforge() {
  local -a found=(${(f)"$($words[1] --complete -- "${(@)words[1,CURRENT]}" 2> /dev/null)"})
  compadd -a found || _files
}
(( $+functions[compdef] )) || { autoload -U compinit && compinit -i }
compdef _complete_toyforge toyforge inv
