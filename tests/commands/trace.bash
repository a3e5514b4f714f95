# For the tests of tracing. Load it after common.

# Usage: traced FUNCTION [OPTION...]. Its calls in the trace.
traced() {
    { taut trace account --csv "${@:2}" 2>/dev/null || true; } |
        awk -F , -v name="[ ,*\"]$1[ (]" '$0 ~ name { sum += $1 } END { print sum + 0 }'
}

# Every function has as many calls in the trace as in the profile.
expect_all_calls_traced() {
    taut trace account --csv "$@" >account.csv
    awk -F , 'NR > 1 && $1 != $8 { print; wrong = 1 } END { exit wrong || NR < 3 }' account.csv
}

# Usage: expect_chrome FILE [KEY=VALUE...]. chrome.py checks the file and says what it holds.
expect_chrome() {
    local wish
    python3 "$PROGRAMS/trace/chrome.py" "$1" >facts
    for wish in "${@:2}"; do
        grep -qxF "$wish" facts || { echo "$1 lacks $wish:" && cat facts && return 1; }
    done
}

# Usage: expect_otf2 FOLDER [RECORD=COUNT...]
expect_otf2() {
    local wish
    otf2-print --warnings-as-errors "$1/traces.otf2" >records 2>complaints
    otf2-print --warnings-as-errors -A "$1/traces.otf2" >definitions 2>>complaints
    diff /dev/null complaints
    [[ $(grep -c '^ENTER ' records) == "$(grep -c '^LEAVE ' records)" ]]
    for wish in "${@:2}"; do
        [[ $(grep -c "^${wish%=*} " records) == "${wish##*=}" ]] ||
            { echo "$1 lacks $wish" && return 1; }
    done
}

need_otf2() {
    need otf2-print
    grep -Eq 'otf2 +on' "$BUILD/share/taut/features" || skip "built without OTF2"
}
