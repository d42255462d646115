#compdef perfctl perfd
# cli/complete.h describes perfctl's answer.

[[ $service == perfd ]] && { _gnu_generic; return }

local -a answer described
local found=1
answer=("${(@f)$(${(Q)words[1]/#\~\//$HOME/} complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")

if [[ $answer[1] == command* ]]; then
    local -i skipped=${answer[1]#command }
    shift $skipped words
    (( CURRENT -= skipped ))
    _normal
    return
fi

compset -P 1 '--*='
described=(${${${${answer[2,-1]//\\/\\\\}//:/\\:}/$'\t'/:}%:})
_describe -V -t words word described && found=0
case $answer[1] in
files) _files && found=0 ;;
directories) _files -/ && found=0 ;;
esac
return found
