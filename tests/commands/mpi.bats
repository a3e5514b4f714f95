load common
load adapters
load mpi-checks
load trace

export MPICC=mpicc MPIFC=mpif90

hello() {
    need_mpi
    mpicc "$PROGRAMS/mpi/hello.c" -o hello
}

@test "messages are counted with their true sizes, by world rank" {
    need_mpi
    check_messages
}

@test "collectives, one-sided calls, MPI-IO, callbacks and threads" {
    need_mpi
    check_breadth
}

@test "each Fortran call is seen once, in all three bindings" {
    need_mpi
    need mpif90
    check_fortran
}

@test "what MPI 4 added, if the library has it" {
    need_mpi
    local names
    names=$(nm -D "$BUILD/lib/taut/libtaut-mpi.so")
    [[ $names == *MPI_Isendrecv* ]] || skip "this MPI is older"
    check_recent "$([[ $names != *MPI_Bcast_c* ]] || echo _c)"
}

@test "every function that MPI exports is wrapped" {
    need_mpi
    need mpif90
    mpif90 "$PROGRAMS/mpi/bindings.f90" -Wl,--no-as-needed -o prog
    mapfile -t libraries < <(ldd prog | awk '$1 ~ /^libmpi/ { print $3 }')
    check_exports "${libraries[@]}"
}

@test "a launch script's shell and tools leave no profile" {
    hello
    printf '#!/bin/sh\nls >/dev/null\nhostname | cat >/dev/null\n./hello\ndate >/dev/null\n' >job
    chmod +x job
    [[ $(launch 2 tau_exec ./job) == "sum 1" ]]
    expect_profiles 0.0.0 1.0.0
    expect_calls MPI_Allreduce=2
    expect_event "Message size for all-reduce" 2 8
    [[ $(metadata "Taut Run" profile.0.0.0) == "$(metadata "Taut Run" profile.1.0.0)" ]]
}

@test "a launch script's other programs leave context 0 to the MPI program, merged or not" {
    hello
    gcc -x c - -o prepare <<<'int main(void) { return 0; }'
    printf '#!/bin/sh\n./prepare\n./hello\n./prepare\n' >job
    chmod +x job
    launch 2 tau_exec ./job
    expect_profiles {0,1}.{0..2}.0
    grep -q MPI_Allreduce profile.1.0.0
    TAU_PROFILE_FORMAT=merged PROFILEDIR=out launch 2 tau_exec ./job
    run -0 taut report -n 20 out
    [[ $output == 'hello: 2 ranks, 6 processes'*MPI_Allreduce* ]]
}

@test "what a script under tau_exec runs after its MPI job does not replace rank 0" {
    hello
    gcc -x c - -o plot <<<'int main(void) { return 0; }'
    export -f launch
    tau_exec bash -c 'launch 2 ./hello; ./plot; true'
    expect_profiles 0.0.0 0.1.0 1.0.0
    expect_calls MPI_Allreduce=2
}

# Usage: script COMMANDS. They may call `launch`, ./hello, ./serial, ./crash and ./parent.
script() {
    hello
    gcc -x c - -o serial <<<'int main(void) { return 0; }'
    gcc -x c - -o crash <<<'void _exit(int); int main(void) { _exit(0); }'
    gcc -x c - -o parent <<<'int fork(void), wait(int *); int main(void) { return fork() && !wait(0); }'
    export -f launch
    tau_exec bash -c "$1; true"
}

# Prints, for each folder, the names that match the pattern; the top folder comes first.
listing() {
    compgen -G "$1" | sort | xargs
    for folder in earlier-run-*; do (cd "$folder" && compgen -G "$1" | sort | xargs); done | sort
}

@test "each job of a script moves what came before it to a folder" {
    script './serial; ./serial; launch 3 ./hello; ./serial; launch 1 ./hello; launch 2 tau_exec ./hello'
    diff <(listing 'profile.*' | sed 's/profile.//g') - <<-END
		0.0.0 1.0.0
		0.0.0
		0.0.0 0.1.0
		0.0.0 0.1.0 1.0.0 2.0.0
	END
    for folder in . earlier-run-*; do
        run -0 pprof "$folder"
        [[ $output != *ignoring* ]]
    done
}

@test "a script's merged jobs and serial programs all stay" {
    TAU_PROFILE_FORMAT=merged script './serial; launch 3 ./hello; launch 2 ./hello; ./serial'
    [[ $(for file in {.,earlier-run-*}/tauprofile.xml; do
        pprof "$file" | grep -c ^NODE
    done | sort | xargs) == "1 2 3" ]]
    run -0 taut report
    [[ $output == 'hello: 2 ranks, 3 processes'* ]]
}

@test "a script's traces all stay, also without profiles" {
    TAU_TRACE=1 TAU_PROFILE=0 script './serial; ./serial; launch 3 ./hello; launch 2 ./hello; ./serial'
    diff <(listing '*.index' | sed 's/tautrace.//g; s/.index//g') - <<-END
		0.0 0.1 1.0
		0.0 0.1
		0.0 1.0 2.0
	END
}

@test "what dies in a script replaces nothing when a reader finishes it" {
    script './serial; launch 2 ./hello die'
    pprof
    [[ $(metadata Executable earlier-run-*/profile.0.0.0) == */serial ]]
    rm -r earlier-run-*
    script 'launch 2 ./hello; ./crash'
    pprof
    expect_profiles 0.0.0 0.1.0 1.0.0
    expect_calls MPI_Finalize=2
    run ! compgen -G 'earlier-run-*'
}

# Prints a line for each folder, the top one first: the program of each process that pprof reads.
programs_by_folder() {
    programs_in() {
        taut export --format json -o - "$1" 2>/dev/null | python3 -c 'if True:
            import json, os, sys
            profile = json.load(sys.stdin)
            for thread in profile["threads"]:
                metadata = {**profile["metadata"], **thread["metadata"]}
                print(os.path.basename(metadata["Executable"]))' | sort | xargs
    }
    programs_in .
    for folder in earlier-run-*; do programs_in "$folder"; done | sort
}

@test "a script's serial programs go with the job before them, however the files come about" {
    local commands='./serial; ./crash; launch 3 ./hello; ./crash; ./serial; launch 2 ./hello; ./serial'
    for setting in TAUT_FINALIZE=exit TAUT_FINALIZE=deferred TAU_PROFILE_FORMAT=merged; do
        mkdir "$setting" && cd "$setting"
        (export "${setting?}" && script "$commands")
        diff <(programs_by_folder) - <<-END
			hello hello serial
			crash hello hello hello serial
			crash serial
		END
        cd ..
    done
}

@test "a job that dies keeps its place among a script's runs" {
    for format in profile merged; do
        mkdir -p $format/last $format/middle
        export TAU_PROFILE_FORMAT=$format
        cd $format/last
        script 'launch 3 ./hello; launch 2 ./hello die; ./serial; ./serial'
        diff <(programs_by_folder) <(printf '%s\n' 'hello hello serial serial' 'hello hello hello')
        cd ../middle
        script 'launch 2 ./hello die; ./serial; launch 3 ./hello'
        diff <(programs_by_folder) <(printf '%s\n' 'hello hello hello' 'hello hello serial')
        cd ../..
    done
}

@test "a serial program's child joins a job that died, or whose merged file has a prefix" {
    script 'launch 1 ./hello; launch 2 ./hello die; ./parent'
    diff <(programs_by_folder) <(printf '%s\n' 'hello hello parent parent' hello)
    mkdir prefixed && cd prefixed
    TAU_PROFILE_FORMAT=merged TAU_PROFILE_PREFIX=p script './serial; launch 1 ./hello; ./parent'
    diff <(programs_by_folder) <(printf '%s\n' 'hello parent parent' serial)
}

@test "a script's first programs stay one run, in whatever order they are finished" {
    for setting in TAU_TRACE=1 TAUT_FINALIZE=deferred TAU_PROFILE_FORMAT=merged; do
        mkdir "$setting" && cd "$setting"
        (export "${setting?}" && script './crash; ./serial; pprof; ./crash; launch 2 ./hello die')
        diff <(programs_by_folder) <(printf '%s\n' 'hello hello' 'crash crash serial')
        cd ..
    done
    cd TAU_TRACE=1
    diff <(listing '*.index' | sed 's/tautrace.//g; s/.index//g') <(printf '%s\n' '0.0 1.0' '0.0 0.1 0.2')
}

@test "a job whose rank 0 alone died, and its neighbours in a script, stay whole" {
    need_mpi
    mpicc -x c - -o half <<<'#include <mpi.h>
        void _exit(int);
        int main(void) {
            int rank;
            MPI_Init(0, 0), MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Finalize();
            if (!rank) _exit(0);
        }'
    TAU_TRACE=1 script 'launch 3 ./half; launch 1 ./hello'
    diff <(programs_by_folder) <(printf '%s\n' hello 'half half half')
    diff <(listing '*.index' | sed 's/tautrace.//g; s/.index//g') <(printf '%s\n' 0.0 '0.0 1.0 2.0')
    mkdir last && cd last
    script 'launch 3 ./hello; launch 2 ../half; ./serial'
    diff <(programs_by_folder) <(printf '%s\n' 'half half serial' 'hello hello hello')
}

@test "an MPI program that a script ends in by exec replaces no merged file" {
    export OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
    TAU_PROFILE_FORMAT=merged script './serial; exec ./hello'
    diff <(programs_by_folder) <(printf '%s\n' hello serial)
    mkdir after-job && cd after-job
    TAU_PROFILE_FORMAT=merged script 'launch 2 ./hello; ./serial; exec ./hello'
    diff <(programs_by_folder) <(printf '%s\n' hello 'hello hello serial')
}

@test "a job that is started by tau_exec itself leaves no hidden file" {
    hello
    launch 2 tau_exec ./hello
    run ! compgen -G '.taut*'
}

@test "each job of a script keeps its exported trace" {
    TAU_TRACE=1 TAU_TRACE_FORMAT=perfetto script 'launch 3 ./hello; launch 2 ./hello'
    [[ $(for file in {.,earlier-run-*}/tautrace.json; do
        grep -o '"name":"process_name"' "$file" | wc -l
    done | xargs) == "2 3" ]]
    need_otf2
    mkdir otf2 && cd otf2
    TAU_TRACE=1 TAU_TRACE_FORMAT=otf2 script 'launch 3 ./hello; launch 2 ./hello'
    [[ $(for file in {.,earlier-run-*}/traces.otf2; do
        otf2-print "$file" | grep -c 'ENTER.*MPI_Allreduce'
    done | xargs) == "2 3" ]]
}

@test "a measured program that starts a job joins it" {
    gcc -x c - -o driver <<<'int system(char *); int main(int n, char **a) { return system(a[1]); }'
    { declare -f launch && echo 'launch 2 ./hello'; } >job
    script './driver "bash job"'
    expect_profiles 0.0.0 0.1.0 1.0.0
    [[ $(metadata Executable profile.0.1.0) == */driver ]]
    [[ $(metadata "Taut Run" profile.0.1.0) == "$(metadata "Taut Run" profile.1.0.0)" ]]
}

@test "a dump of a program that has started a job leaves that job in place" {
    gcc -x c - -o driver <<<'int system(char *), raise(int); void _exit(int);
        int main(int n, char **a) { system(a[1]); raise(10); _exit(0); }'
    { declare -f launch && echo 'launch 2 ./hello'; } >job
    script './driver "bash job"'
    expect_profiles 0.0.0 0.1.0 1.0.0
    pprof
    expect_profiles 0.0.0 0.1.0 1.0.0
    run ! compgen -G 'earlier-run-*'
}

@test "a program started without a launcher leaves one profile" {
    hello
    OMPI_MCA_btl=self OMPI_MCA_oob_tcp_if_include=lo tau_exec -io ./hello
    expect_profiles 0.0.0
    run ! compgen -G '*record*'
}

@test "the wrappers and tau_exec together count nothing twice" {
    need_mpi
    tau_cc.sh "$PROGRAMS/mpi/hello.c" -o hello
    TAU_CALLPATH=1 launch 2 tau_exec ./hello
    expect_calls main=2 MPI_Allreduce=2 'main>MPI_Allreduce=2'
}

@test "MPI that is loaded late and privately is timed" {
    need_mpi
    mpicc -shared -fPIC "$PROGRAMS/mpi/hello.c" -o hello.so
    gcc "$PROGRAMS/exec/load.c" -o load
    [[ $(launch 2 tau_exec ./load ./hello.so) == "sum 1" ]]
    expect_calls MPI_Init=2 MPI_Allreduce=2
}

@test "a function that only shares a name with MPI's is left alone" {
    echo 'double mpi_init(double a, long b) { return a * b; }' >big.c
    echo 'double mpi_init(double, long); int main(void) { return mpi_init(1.5, 4); }' >prog.c
    gcc -shared -fPIC big.c -o big.so
    gcc prog.c ./big.so -o prog
    run -6 tau_exec ./prog
    [[ $output == "" ]]
}

@test "MPI_Abort keeps its status, and every rank's profile" {
    need_mpi
    mpicc "$PROGRAMS/mpi/endings.c" -o prog
    run -7 launch 2 tau_exec ./prog abort
    run -0 pprof
    [[ $output == *"rank 1 stood in taupreload_main => MPI_Abort()"* ]]
    expect_calls MPI_Init=2 MPI_Abort=1
}

@test "a killed launcher leaves every rank's profile" {
    need_mpi
    mpicc "$PROGRAMS/mpi/endings.c" -o prog
    # shellcheck disable=SC2016 # each rank's shell expands it, to the launcher's number
    launch 2 sh -c 'echo $PPID >launcher; echo $$ >>ranks; exec tau_exec ./prog hang' \
        >/dev/null 2>&1 3>&- &
    timeout 100 sh -c 'until [ -e ready0 ] && [ -e ready1 ]; do sleep 0.1; done'
    kill -KILL "$(<launcher)"
    # The ranks of Open MPI 5 and MPICH outlive it, until a batch system ends them.
    while read -r rank; do
        timeout 3 tail -s 0.1 --pid "$rank" -f /dev/null || kill -KILL "$rank" || true
    done <ranks
    timeout 100 sh -c 'until pprof >/dev/null 2>&1 && [ -e profile.0.0.0 ] && [ -e profile.1.0.0 ]
        do sleep 0.5; done'
    expect_calls MPI_Barrier=2 MPI_Finalize=0
}

@test "a spawned job does not overwrite its parent's profiles" {
    need_mpi
    mpicc "$PROGRAMS/mpi/endings.c" -o prog
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_oob_tcp_if_include=lo \
        timeout 100 mpirun --oversubscribe --mca btl self,tcp --mca btl_tcp_if_include lo \
        -np 2 tau_exec ./prog spawn
    expect_calls MPI_Comm_spawn=2 MPI_Finalize=2
    cd spawned*
    expect_calls MPI_Comm_spawn=0 MPI_Finalize=1
}

@test "a merged job leaves two files, which hold every rank" {
    hello
    TAU_PROFILE_FORMAT=merged PROFILEDIR=out launch 5 tau_exec ./hello
    [[ $(ls -A out) == $'tauprofile.taut\ntauprofile.xml' ]]
    for file in out/*; do
        run -0 pprof "$file"
        [[ $(grep -c '^NODE' <<<"$output") == 5 && $output == *"all-reduce"* ]]
        [[ $output =~ \ 5\ +0\ +[0-9]+\ MPI_Allreduce ]]
    done
}

@test "a merged job that dies leaves its records" {
    hello
    TAU_PROFILE_FORMAT=merged run ! launch 2 tau_exec ./hello die
    run -0 pprof
    [[ $(grep -c '^NODE' <<<"$output") == 2 && $output == *MPI_Allreduce* ]]
    run -0 taut report
    [[ $output == *'no rank finished'* ]]
}

@test "if the merged file cannot be written, each rank writes its own" {
    hello
    mkdir tauprofile.xml
    TAU_PROFILE_FORMAT=merged run -0 launch 2 tau_exec ./hello
    [[ $output == *"each rank writes its own"* ]]
    expect_calls MPI_Allreduce=2
}

@test "a serial program can write the merged file too" {
    TAU_PROFILE_FORMAT=merged TAU_PROFILE_PREFIX=one tau_exec true
    [[ $(ls -A) == $'one-tauprofile.taut\none-tauprofile.xml' ]]
    pprof one-tauprofile.xml | grep taupreload_main
}
