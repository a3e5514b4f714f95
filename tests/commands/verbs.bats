#!/usr/bin/env bats
# What all the verbs of `taut` have in common: flags, messages and exit statuses.
load common

@test "every verb answers -h, --help and --version, and refuses an unknown flag" {
    mapfile -t verbs < <(taut --help | sed -n '/^Commands:/,/^$/s/^  //p' | sed 's/  .*//')
    ((${#verbs[@]} > 10))
    for verb in "${verbs[@]}"; do
        [[ $verb != wrap ]] || continue # its flags are the compiler's
        read -ra words <<<"$verb"
        run -0 taut "${words[@]}" --help
        [[ $output == "Usage: "*"$verb "* && $output == "$(taut "${words[@]}" -h)" ]]
        [[ $output == "$(taut help "${words[@]}")" ]]
        run -0 taut "${words[@]}" --version
        [[ $output == *"$verb (Taut) "* ]]
        run -1 taut "${words[@]}" --no-such-flag
        [[ $output == *"'--no-such-flag'"*"$verb --help'." ]]
    done
}

@test "a missing input gets the same message from every verb" {
    for command in report 'diff gone' finalize 'select suggest' 'export --format csv' pprof paraprof \
        'export --format chrome' 'trace account' 'trace waits' tau_treemerge.pl 'select check gone'; do
        read -ra words <<<"$command"
        run -1 taut "${words[@]}" gone
        [[ $output == *": gone: error: No such file or directory" ]]
    done
}

@test "every reader of profiles takes --ranks" {
    cp "$ROOT/tests/data/job.xml" .
    for command in report 'diff job.xml' 'export --format csv' pprof paraprof; do
        read -ra words <<<"$command"
        run -0 taut "${words[@]}" --ranks 0 job.xml
        run -1 taut "${words[@]}" --ranks 99 job.xml
        [[ $output == *"none of the ranks"* ]]
        run -1 taut "${words[@]}" --ranks first job.xml
        [[ $output == *"'first' is not a list of ranks"* ]]
    done
}

@test "a percentage may have its sign" {
    cp "$ROOT/tests/data/job.xml" .
    for command in 'report --min' 'diff job.xml --fail-over' 'select suggest --budget'; do
        read -ra words <<<"$command"
        run -0 taut "${words[@]}" 5% job.xml
        run -1 taut "${words[@]}" 5%% job.xml
        [[ $output == *"takes a number from 0 to"* ]]
    done
}

@test "an empty PROFILEDIR is the working directory" {
    PROFILEDIR='' run -0 taut finalize
    cp "$ROOT/tests/data/job.xml" tauprofile.xml
    PROFILEDIR='' run -0 taut report
}
