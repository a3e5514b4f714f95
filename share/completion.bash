# shellcheck shell=bash
# Completes Taut's commands. Verbs and flags come from each command's own --help.

_taut_verbs() {
    "$1" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  //p' | sed 's/  .*//'
}

_taut_flags() {
    "$@" --help 2>/dev/null | sed -n 's/^  \(-.*\)/\1/p' | sed 's/  .*//' |
        grep -oE '(^| )-[-A-Za-z0-9_:]+=?'
}

_taut_complete() {
    local word=${COMP_WORDS[COMP_CWORD]} typed=${COMP_WORDS[*]:1:COMP_CWORD-1}
    local command=("${COMP_WORDS[0]/#\~/$HOME}") choices='' verb words
    if [[ ${command[0]##*/} == taut ]]; then
        while read -r verb; do
            if [[ "$typed " == "$verb "* ]]; then
                read -ra words <<<"$verb"
                ((${#words[@]} < ${#command[@]})) || command=("${command[0]}" "${words[@]}")
            elif [[ $verb == "${typed:+$typed }"* ]]; then
                verb=${verb#"${typed:+$typed }"}
                choices+=" ${verb%% *}"
            fi
        done < <(_taut_verbs "${command[0]}")
    fi
    [[ $word != -* ]] || choices=$(_taut_flags "${command[@]}")
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -o bashdefault -F _taut_complete taut pprof paraprof tau_exec
