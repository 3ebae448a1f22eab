# shellcheck shell=bash
# Bash completion for ulpscope-cli and ulpscope. Every word comes from the programs' own --help.
# Where nothing is offered, bash completes file names.

_ulpscope_help() {
    LC_ALL=C "$@" --help 2>/dev/null
}

# What the option $2 takes, going by the help text $1.
_ulpscope_values() {
    local placeholder
    placeholder=$(sed -n "s/^  $2[ =]\([^ ]\+\).*/\1/p" <<<"$1")
    case $placeholder in
    *'|'*) echo "${placeholder//|/ }" ;;
    ID) "${COMP_WORDS[0]%-cli}-cli" devices --json --timeout 5 2>/dev/null |
        grep -o '"id" *: *"[^"]*"' | cut -d'"' -f4 ;;
    esac
}

_ulpscope() {
    local program=${COMP_WORDS[0]} help words word option stem
    # COMP_WORDS is split at = and :, as in --device=opencl:0, so take the words from the line.
    read -ra words <<<"${COMP_LINE:0:COMP_POINT}_"
    word=${words[-1]%_} option=${words[-2]}
    if [[ $word == --*=* ]]; then
        option=${word%%=*} word=${word#*=}
    fi

    if [[ $program != *-cli ]]; then
        help=$(_ulpscope_help "$program")
    elif ((${#words[@]} > 2)); then
        help=$(_ulpscope_help "$program" "${words[1]}")
    fi

    local offered=
    if [[ -z ${help+given} ]]; then
        offered="$(_ulpscope_help "$program" | awk '/^  [a-z]/ { print $1 }') --help --version"
    elif [[ $word == -* ]]; then
        offered="$(grep -o '^  --[a-z0-9-]*' <<<"$help") --help"
    elif [[ $option =~ ^--[a-z0-9-]+$ ]]; then
        offered=$(_ulpscope_values "$help" "$option")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
    if [[ $word == *:* && $COMP_WORDBREAKS == *:* ]]; then
        stem=${word%:*}:
        COMPREPLY=("${COMPREPLY[@]#"$stem"}")
    fi
}

complete -o default -F _ulpscope ulpscope-cli ulpscope
