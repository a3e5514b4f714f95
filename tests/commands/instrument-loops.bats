# The select file's instrument section: loops, ranges, dynamic timers and inserted code.
load common
load instrumentor

@test "loops are chosen by file, routine and level" {
    cat >prog.c <<'EOF'
static int deep(int n)
{
    int s = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            while (s < i) s++;
    return s;
}
static int flat(int n) { do n--; while (n > 0) /* ; */ ; while (n++ < 3); return n; }
static int other(int n) { while (n) n--; return n; }
int main(void) { return deep(3) + flat(2) + other(1) - 6; }
EOF
    directives 'loops file="prog.c" routine="deep" level=2' 'loops routine="int fl#"' \
        'loops file="else.c" routine="#"'
    profile gcc prog.c
    expect_timer 'Loop: int deep(int) C [{prog.c} {4,5}-{6,30}]=1' \
        'Loop: int deep(int) C [{prog.c} {5,9}-{6,30}]=3'
    expect_calls Loop:deep=4 Loop:flat=2 Loop:other=0
}

@test "loops next to macros keep their meaning" {
    cat >prog.c <<'EOF'
#include <stdio.h>
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define BOTH(a, b) a; b
#define SHOW(x) printf("%d\n", x);
#define SAME(x) x
#define ONCE(x) do { x; } while (0)
#define WHEN(c) if (c) for (int k = 0; k < 2; k++)
static int n;
static void each(void) { EACH(i, 2) SHOW(i) if (n) EACH(j, 2) n += SAME(j); else SHOW(7) }
static void split(void) { if (n) for (; n < 0;) BOTH(n++, n += 5); }
static void hidden(void) { ONCE(n++); WHEN(n) n++; }
int main(void) { each(); split(); n = 1; each(); hidden(); SHOW(n) }
EOF
    directives 'loops routine="#"'
    for cc in gcc clang; do
        profile $cc prog.c
        expect_calls Loop:each=3 Loop:split=0 Loop:hidden=0
    done
}

@test "jumps out of a loop close its timer, and a loop that is jumped into is skipped" {
    cat >prog.c <<'EOF'
static void after(void) {}
static void out(int n) { for (;;) { switch (n) { case 1: goto done; } again: if (!n++) goto again; n = 1; } done: after(); }
static void in(int n) { goto middle; while (n--) { middle:; } }
static void duff(int n) { switch (n) { case 0: do { case 1:; } while (n--); } }
static void blind(int n) { void *to = &&done; while (n) goto *to; done: after(); }
static void beside(int n) { void *to = &&done; while (n) n--; goto *to; done:; }
static void assembly(int n) { while (n--) __asm__ goto("" :::: done); done:; }
int main(void) { out(0); in(1); duff(1); blind(1); beside(1); assembly(1); }
EOF
    directives 'loops routine="#"'
    for cc in gcc clang; do
        profile $cc prog.c
        expect_calls Loop:out=1 'out>after=1' Loop:in=0 Loop:duff=0 Loop:blind=0 Loop:beside=1 \
            Loop:assembly=0
    done
}

@test "loops under pragmas and inside parallel regions" {
    cat >prog.c <<'EOF'
#include <omp.h>
#include <stdio.h>
#define DEPTH 2
#define PRAGMA(x) _Pragma(#x)
#define SHARED_FOR(s) PRAGMA(omp parallel for reduction(+:s) num_threads(2))
static int s;
static void joined(void)
{
#ifndef _OPENMP
    s = -1;
#else
#pragma omp parallel for collapse(DEPTH) default(none) reduction(+:s) num_threads(2)
#endif
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 2; k++) s++;
    }
}
static void region(void)
{
#pragma omp parallel num_threads(2) default(none) shared(s)
    {
#pragma omp for reduction(+:s)
        for (int i = 0; i < 4; i++) s++;
#pragma omp single
        while (s < 100) s++;
#pragma omp sections
        {
#pragma omp section
            for (int i = 0; i < 1; i++) s++;
        }
    }
}
static void hinted(int n)
{
    if (n) SHARED_FOR(s) for (int i = 0; i < n; i++) s++;
    else
#pragma GCC ivdep
        for (int i = 0; i < 2; i++) s++;
#pragma omp simd reduction(+:s)
    for (int i = 0; i < 2; i++) for (int j = 0; j < 2; j++) s++;
}
int main(void) { joined(); region(); hinted(0); hinted(2); printf("%d\n", s); }
EOF
    directives 'loops routine="#" level=3'
    profile gcc -O2 -fopenmp -Wall -Werror prog.c
    expect_calls Loop:joined=7 Loop:region=4 Loop:hinted=4
}

@test "device code is left alone" {
    need_instrumentor
    cat >prog.c <<'EOF'
#pragma omp declare target
int declared(int);
#pragma omp end declare target
int declared(int n) { return n; }
int listed(int n) { return n; }
#pragma omp declare target to(listed)
static int indirect(int n) { return n; }
static int called(int n) { return indirect(n); }
#pragma omp declare simd
int lanes(int n) { return n; }
int host(int n)
{
#pragma omp target map(n)
    {
        for (int i = 0; i < 2; i++) n += called(i);
    }
#pragma omp target teams distribute parallel for reduction(+:n)
    for (int i = 0; i < 2; i++) n++;
    return n;
}
EOF
    directives 'loops routine="#"'
    run -0 taut select check select.tau prog.c -- -fopenmp
    for name in declared listed indirect called; do
        expect_skipped " $name(int)" device
    done
    expect_skipped lanes SIMD
    expect_skipped 'prog.c:15: Loop' device
    [[ $output == *$'Timed:\n  prog.c:11: int host(int) C\n  prog.c:18: Loop: int host(int) C\n\n'* ]]
    build gcc -fopenmp -c prog.c
}

@test "timers and phases by line range and by routine" {
    cat >prog.c <<'EOF'
static void step(void) {}
static void after(void) {}
static int work(int n)
{
    step();
    int kept = n;
    after();
    for (int i = 0; i < 3; i++) {
        if (i == 1)
            continue;
        step();
    }
    return kept;
}
int main(void) { return work(0) + work(0); }
EOF
    directives 'static timer name="set up" file="prog.c" line=5 to line=6' \
        'dynamic phase name="body" file="prog.c" line=9 to line=11' \
        'timer name="rest" file="prog.c" line=8 to line=13' 'dynamic timer routine="after"'
    for compiler in gcc clang g++; do
        profile $compiler -Wall -Wextra -Werror prog.c
        expect_timer 'set up=2' 'rest=2' 'body [1]=1' 'body [6]=1' 'body [7]=0'
        expect_calls 'set up>step=2' 'work>after=2' 'body [3]>step=1' 'body [2]>step=0'
        grep -q '^"void after(.*} {2,1}-{2,26}\] \[2\]" 1 ' profile.0.0.0
        grep -q '^"body \[1\]".*TAU_PHASE' profile.0.0.0
    done
}

@test "a range that cannot be timed, and a directive that is not supported, get a warning" {
    need_instrumentor
    printf 'int main(void)\n{\n    if (1) {\n        return 0;\n    }\n}\n' >prog.c
    directives 'timer name="half" file="prog.c" line=3 to line=4' 'io routine="#"'
    run -0 tau_cc.sh -c prog.c
    [[ $output == *"select.tau:2: "*"'half' is not timed"* ]]
    [[ $output == *"select.tau:3: "*"'io' is not supported"* ]]
}

@test "entry, exit, init and line code" {
    cat >prog.c <<'EOF'
#include <stdio.h>
static int value(void) { puts("value"); return 0; }
static int pick(int n)
{
    int local = n + 1;
    if (n) return value();
    return(local - 1);
}
static void none(int n) { if (n) return; }
int main(int count, char **words)
{
    pick(1);
    /* a comment */
    none(1); none(0);
    printf("line %d\n", __LINE__);
    return !words + count - 1;
}
EOF
    directives 'init code="printf(\"init %d\\n\", @ARGC@);"' \
        'entry routine="pick" code="puts(\"in @FILE@:@BEGIN_LINE@-@END_LINE@\");"' \
        'exit routine="pick" code="printf(\"out %d at @LINE@\\n\", local);"' \
        'exit routine="none" code="puts(\"left\");\n;"' \
        'entry code="puts(\"never\");" lang="fortran"' \
        'file="prog.c" line=1 code="#define WORD \"word\""' \
        'file="prog.c" line=14 code="puts(WORD);"'
    for compiler in 'gcc -std=c89 -pedantic-errors' clang g++; do
        # shellcheck disable=SC2086 # several words
        build $compiler -Wall -Wextra -Werror prog.c
        run -0 ./prog
        [[ ${lines[*]} == 'init 1 in prog.c:3-8 value out 2 at 6 word left left line 15' ]]
    done
}
