#!/usr/bin/env bats
# taut report on real jobs.
load common
load made-up
reads_clocks

setup_file() {
    for_file need mpicc || return 0
    "$BUILD/bin/tau_cc.sh" "$PROGRAMS/readers/late.c" -o "$BATS_FILE_TMPDIR/late"
}

teardown() {
    [[ ! -s pid ]] || kill "$(<pid)" 2>/dev/null || true
}

@test "a planted late rank is named, with its function and where the others wait" {
    launch 4 "$BATS_FILE_TMPDIR/late"
    run -0 taut report
    says 'late: 4 ranks' 'all ranks finished' 'Rank 2 is late' 'more in solve' \
        'They wait in MPI_Barrier'
}

@test "a deadlock is plain while it lasts, and after the job is killed" {
    launch 4 --timeout 300 --report-pid pid "$BATS_FILE_TMPDIR/late" hang >out 2>&1 3>&- &
    for _ in {1..120}; do
        sleep 1
        run taut report --where
        says 'Ranks 0-1, 3 are in MPI_Barrier' 'Rank 2 is in MPI_Recv' >/dev/null && break
    done
    says 'Ranks 0-1, 3 are in MPI_Barrier' 'MPI_Recv main late.c:16 await_message late.c:10'
    run -0 taut report
    says 'all ranks still running' 'are in MPI_Barrier. Rank 2 is in MPI_Recv.'
    kill "$(<pid)"
    rm pid
    wait $! || true
    run -0 taut report --where
    says 'Ranks 0-1, 3 stopped in MPI_Barrier' 'Rank 2 stopped in MPI_Recv'
}
