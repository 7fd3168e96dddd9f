# The program says what may come next, and fish adds the files.

function __cuda2ir_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    $words[1] --complete $words[2..] "$word" 2>/dev/null
end

complete -c cuda2ir -a '(__cuda2ir_complete)'
