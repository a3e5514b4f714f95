# Shared by the tests of source instrumentation.

need_instrumentor() {
    [[ -x $BUILD/lib/taut/taut-instrument ]] || skip "built without libclang"
}

# Usage: directives LINE... Writes select.tau, and has the wrappers use it.
directives() {
    printf '%s\n' BEGIN_INSTRUMENT_SECTION "$@" END_INSTRUMENT_SECTION >select.tau
    export TAU_OPTIONS="${TAU_OPTIONS:-} -optTauSelectFile=select.tau"
}

# Usage: build COMPILER ARGUMENT... Builds ./prog with source probes. Any message fails the test,
# and so does a fallback.
build() {
    need_instrumentor
    need "$1"
    local said
    if ! said=$(TAU_OPTIONS="${TAU_OPTIONS:-} -optNoRevert -optNoCompInst" \
        taut wrap "$@" -o prog 2>&1) || [[ $said ]]; then
        echo "$said"
        return 1
    fi
}

# Usage: profile COMPILER ARGUMENT... Builds and runs the program, plainly too, and compares.
profile() {
    build "$@"
    "$@" -o plain
    rm -f profile.*
    ./plain >plain.out
    TAU_CALLPATH=1 TAU_CALLPATH_DEPTH=2 ./prog >prog.out
    diff plain.out prog.out
}

# Usage: expect_timer NAME=CALLS... for whole names, with or without their location.
expect_timer() {
    local wish got
    for wish; do
        got=$(cat profile.*.*.* | NAME=\"${wish%=*} awk '
            index($0, ENVIRON["NAME"]) == 1 && !/ => / {
                rest = substr($0, length(ENVIRON["NAME"]) + 1)
                if (sub(/^( \[\{[^]]*\])? *" /, "", rest)) sum += rest
            }
            END { print sum + 0 }')
        [[ $got == "${wish##*=}" ]] || {
            echo "${wish%=*} has $got calls, not ${wish##*=}"
            cut -c1-200 profile.*.*.*
            return 1
        }
    done
}

# Usage: expect_skipped NAME REASON, in the output of `taut select check`.
expect_skipped() {
    # shellcheck disable=SC2154 # bats sets it
    grep -F "$1" <<<"$output" | grep -qF "$2" || {
        echo "$1 is not skipped because $2: $output"
        return 1
    }
}
