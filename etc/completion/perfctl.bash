# Completion of perfctl and perfd for bash-completion. cli/complete.h describes perfctl's answer.
# shellcheck shell=bash

_perfctl() {
    # shellcheck disable=SC2034 # _init_completion sets all four
    local cur prev words cword answer word
    _init_completion -n =: || return
    mapfile -t answer < <("${words[0]/#\~\//$HOME/}" complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)
    if [[ ${answer[0]-} == command* ]]; then
        _perfctl_command "${answer[0]#command }"
        return
    fi
    [[ $cur != --*=* ]] || cur=${cur#*=}
    case ${answer[0]-} in
    files) _filedir ;;
    directories) _filedir -d ;;
    esac
    for word in "${answer[@]:1}"; do
        COMPREPLY+=("${word%%$'\t'*}")
    done
    __ltrim_colon_completions "$cur"
}

# Hand the words from number $1 on to their own completion. bash has split them at = and : too.
_perfctl_command() {
    local before offset=0
    printf -v before %s "${words[@]:0:$1}"
    while [[ $before ]] && ((offset < COMP_CWORD)); do
        before=${before#"${COMP_WORDS[offset++]}"}
    done
    _command_offset "$offset"
}

complete -F _perfctl perfctl
complete -F _longopt perfd
