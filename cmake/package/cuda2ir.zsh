#compdef cuda2ir
# The program says what may come next. Where it says nothing, it is a file.

local -a found
found=(${(f)"$(${(Q)~words[1]} --complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
compadd -a found
if (( ! $#found )) || [[ $CURRENT == 2 && $PREFIX != -* ]]; then
  compset -P '-*='
  _files
fi
