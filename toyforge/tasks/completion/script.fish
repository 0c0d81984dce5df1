function _complete_toyforge
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    $words[1] --complete -- $words "$typed" 2> /dev/null | string match -r '.+'
    or __fish_complete_path "$typed"
end
complete --command toyforge --command inv --no-files --arguments '(_complete_toyforge)'
