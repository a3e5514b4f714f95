#!/usr/bin/env bats
# The wrappers' own options, the choice of compiler, and the stub makefiles.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; make expands $(...)
load wrappers

@test "a wrapper is silent, and -optVerbose shows the commands on stderr" {
    sources
    run -0 tau_cc.sh -optCompInst main.c shape.c
    [[ -z $output ]]
    TAU_OPTIONS='-optVerbose -optCompInst' run -0 --separate-stderr taucc -c shape.c
    [[ -z $output && $stderr == *-finstrument-functions* ]]
    TAU_OPTIONS=-optVerbose run -0 tau_cc.sh -optQuiet -optCompInst -c shape.c
    [[ -z $output ]]
}

@test "--help and --version are the compiler's, and -tau:help is ours" {
    compiler=$(tau_cc.sh -tau:showcompiler)
    for question in --version -dumpversion -print-search-dirs -v; do
        [[ $(tau_cc.sh $question 2>&1) == "$($compiler $question 2>&1)" ]]
    done
    [[ $(tau_cc.sh --help) != *-optCompInst* ]]
    for command in 'tau_cc.sh -tau:help' 'tau_compiler.sh --help' 'taut wrap --help'; do
        [[ $($command) == "Usage: ${command% *} "*-optCompInst* ]]
    done
    run -1 taut wrap -c main.c
    [[ $output == *"name the compiler"* ]]
}

@test "options are read as makefiles spell them" {
    sources
    exclude square
    cp select.tau 'my select.tau'
    for options in '-optTauSelectFile="select.tau"' "-optTauSelectFile='my select.tau'" \
        $' -opttauselectfile=select.tau\r' \
        '-optTauSelectFile=select.tau -optSaltParser="saltfm" -optPdtCOpts="-a -b" -optShared'; do
        TAU_OPTIONS="-optCompInst $options" run -0 tau_cc.sh main.c shape.c
        [[ -z $output ]]
        run_shapes ./a.out area=3 square=0
    done
    TAU_OPTIONS=-optDisable tau_cc.sh '-tau_options=-optCompInst^-optTauSelectFile="select.tau"' \
        main.c shape.c
    run_shapes ./a.out area=3 square=0
    tau_cc.sh -tau:compinst '-optTauSelectFile="select.tau"' main.c shape.c
    run_shapes ./a.out area=3 square=0
}

@test "an unknown option is named, and is not taken for -o" {
    sources
    TAU_OPTIONS='-optCompInst -optCompInts' run -0 tau_cc.sh -c shape.c
    [[ $output == *"unknown option -optCompInts"* && -e shape.o && ! -e ptCompInts ]]
    run -1 tau_cc.sh -optTauSelectFile -c shape.c
    [[ $output == *"needs a value"* ]]
}

@test "a missing or wrong select file stops the build, with file and line" {
    sources
    run -1 tau_cc.sh -optTauSelectFile=absent.tau -c shape.c
    [[ $output == *absent.tau* ]]
    printf '%s\n' BEGIN_INSTRUMENT_SECTION 'loops routine=' END_INSTRUMENT_SECTION >bad.tau
    run -1 tau_cc.sh -optCompInst -optTauSelectFile=bad.tau -c shape.c
    [[ $output == *bad.tau:2:* && ! -e shape.o ]]
}

@test "-optLinkOnly only links the runtime, and -optDisable does nothing" {
    sources
    tau_cc.sh -optLinkOnly main.c shape.c
    run_shapes ./a.out area=0
    [[ -e profile.0.0.0 ]]
    tau_cc.sh -optDisable main.c shape.c
    [[ $(readelf -d a.out) != *taut* ]]
}

@test "-optCompile, -optLinking, their resets and -optTauWrapFile add flags" {
    echo 'int main(void) { return A + B; }' >sum.c
    echo '-Wl,--defsym=listed=1' >flags
    TAU_OPTIONS='-optCompile=-bad -optReset="-DA=1 -DB=2" -optLinking=-lnone
        -optLinkReset=-Wl,--defsym=joined=1 -optTauWrapFile=flags' tau_cc.sh sum.c
    run -3 ./a.out
    [[ $(nm a.out | grep -cE ' (joined|listed)$') == 2 ]]
}

@test "the stub's tags choose the compiler, and a missing stub is an error" {
    need clang
    [[ $(TAU_MAKEFILE=$BUILD/lib/Makefile.tau-clang-pdt tau_cxx.sh -tau:showcompiler) == *clang++* ]]
    [[ $(TAU_MAKEFILE=none tau_cc.sh "-tau_makefile=$BUILD/lib/Makefile.tau-clang" --version) == \
        *clang* ]]
    [[ $(tau_cc.sh -tau:clang,pthread --version) == *clang* ]]
    [[ $(MPICH_CC=clang tau_cc.sh --version) == *clang* ]]
    TAU_MAKEFILE=/nowhere/Makefile.tau run -1 tau_cc.sh --version
    [[ $output == *"cannot read the stub makefile /nowhere/Makefile.tau"* ]]
}

@test "-tau:showincludes and -tau:showlibs give what the plain compiler needs" {
    sources
    eval "gcc -g -finstrument-functions $(tau_cc.sh -tau:showincludes) main.c shape.c \
        $(tau_cc.sh -tau:showlibs)"
    run_shapes ./a.out area=3
}

@test "a link named as the compiler does not call itself" {
    sources
    mkdir links
    compiler=$(basename "$(tau_cc.sh -tau:showcompiler)")
    ln -s "$BUILD/bin/tau_cc.sh" "links/$compiler"
    PATH=$PWD/links:$PATH "$compiler" -optCompInst main.c shape.c
    run_shapes ./a.out main=1 area=3
    taut wrap -optCompInst tau_cc.sh -optCompInst main.c shape.c
    run_shapes ./a.out main=1 area=3
}

@test "nor does it through ccache, and a script that does is stopped" {
    sources
    mkdir links cache script
    compiler=$(basename "$(tau_cc.sh -tau:showcompiler)")
    ln -s "$BUILD/bin/tau_cc.sh" "links/$compiler"
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$PWD/links/$compiler" | tee ccache >"script/$compiler"
    chmod +x ccache script/*
    ln -s ../ccache "cache/$compiler"
    PATH=$PWD/links:$PWD/cache:$PATH tau_cc.sh -optCompInst -c shape.c
    PATH=$PWD/cache:$PWD/links:$PATH tau_cc.sh -optCompInst -c shape.c
    PATH=$PWD/script:$PATH run -1 tau_cc.sh -optDisable -c shape.c
    [[ $output == *"keeps calling this wrapper"* ]]
}

@test "a makefile that includes a stub works, from a moved tree" {
    sources
    mkdir moved
    cp -a "$BUILD"/{bin,lib,include,share} moved
    cat >manual.c <<'END'
#include <TAU.h>
int main(void) { TAU_START("by_hand"); TAU_STOP("by_hand"); return 0; }
END
    printf '%s\n' 'include moved/lib/Makefile.tau-pthread-pdt' 'all:' \
        $'\t$(TAU_COMPILER) -optCompInst $(TAU_CC) main.c shape.c -o shapes' \
        $'\t$(TAU_CC) $(TAU_INCLUDE) $(TAU_DEFS) manual.c $(TAU_LIBS) -o manual' \
        $'\t$(TAU_CC) $(TAU_INCLUDE) $(TAU_DEFS) manual.c $(TAU_DISABLE) -o disabled' \
        $'\t@echo $(TAU_CONFIG) $(TAUROOT) [$(TAU_MPI_LIBS)]' >Makefile
    [[ $(make -s) == "-pthread-pdt $(pwd -P)/moved []" ]]
    ./disabled
    [[ ! -e profile.0.0.0 ]]
    ./manual
    expect_calls by_hand=1
    run_shapes ./shapes area=3
    [[ $(ldd shapes) == *moved/lib/libtaut.so* ]]
}

@test "a tree whose path has a space and a comma works" {
    need_instrumentor
    sources
    mkdir 'a, b'
    cp -a "$BUILD"/{bin,lib,include} 'a, b'
    'a, b/bin/tau_cc.sh' -optNoCompInst -optNoRevert main.c shape.c
    run_shapes ./a.out area=3
}

@test "the wrong wildcard, and directives that cannot apply, get one warning each" {
    echo 'int main(void) { return 0; }' >main.c
    printf '%s\n' BEGIN_EXCLUDE_LIST 'get*' 'operator*' 'f(int *)' END_EXCLUDE_LIST \
        BEGIN_INSTRUMENT_SECTION 'loops file="#.c" routine="#"' >select.tau
    run -0 tau_cc.sh -optTauSelectFile=select.tau -c main.c
    [[ ${lines[0]} == *":2: warning: 'get*': for functions the wildcard is #, not *" ]]
    [[ ${lines[1]} == *":7: warning: '#.c': for files the wildcard is *, not #" ]]
    [[ ${#lines[@]} == 2 ]]
    run -0 tau_cc.sh -optTauSelectFile=select.tau -optCompInst main.c
    [[ ${lines[2]} == *":7: warning: the instrument section has no effect with compiler"* ]]
    run -0 ./a.out
    [[ -z $output ]]
}
