load common
load made-up

# Usage: version FOLDER LINE SOLVE FIRST_LOOP [ROW]. The program's source starts at LINE.
version() {
    local main="main [{$1/a.c} {$(($2 + 30)),0}]" solve="solve(int) [{$1/a.c} {$2,0}]"
    local first="Loop: main [{$1/a.c} {$(($2 + 31)),1}]" second="Loop: main [{$1/a.c} {$(($2 + 36)),1}]"
    local total=$((100000 + $3 + $4 + 100000))
    made_up "$1/profile.0.0.0" <<END
.TAU application|1|0|$total
$main|1|100000|$total
$solve|$(($3 / 1000))|$3|$3
$first|1|$4|$4
$second|1|100000|100000
.TAU application => $main|1|100000|$total
.TAU application => $main => $solve|$(($3 / 1000))|$3|$3
.TAU application => $main => $first|1|$4|$4
.TAU application => $main => $second|1|100000|100000
END
}

@test "functions, loops and paths are matched although their lines moved" {
    version old 10 500000 300000
    version new 15 750000 250000
    run -0 taut diff old new
    says 'Before old: 1.00 s After new: 1.20 s Change +200 ms (+20%)' \
        '+250 ms +50% 500 ms 750 ms 500 -> 750 solve a.c:15' \
        '-50.0 ms -17% 300 ms 250 ms Loop: main a.c:46' '750 ms main > solve'
    never_says gone
    never_says a.c:51
}

@test "a function is followed through a new signature or file, and others are new or gone" {
    made_up old/profile.0.0.0 <<<$'int f(int) C [{a.c} {1,0}]|1|100|100\ng [{a.c} {5,0}]|1|100|100\nh|1|50|50'
    made_up new/profile.0.0.0 <<<$'f [{a.c} {1,0}]|1|110|110\ng [{b.c} {9,0}]|1|80|80\nk|1|70|70'
    run -0 taut diff old new
    says '+10% 100 us 110 us f' '-20% 100 us 80.0 us g' 'gone 50.0 us 0 1 -> 0 h' 'new 0 70.0 us 0 -> 1 k'
}

@test "namesakes in two files stay apart" {
    made_up old/profile.0.0.0 <<<$'init [{a.c} {1,0}]|1|100|100\ninit [{b.c} {2,0}]|1|900|900'
    made_up new/profile.0.0.0 <<<$'init [{a.c} {7,0}]|1|100|100\ninit [{b.c} {2,0}]|1|900|900'
    run -0 taut diff old new
    says 'No function changed'
}

@test "--fail-over holds the run, or one function, to a limit" {
    version old 10 500000 300000
    version new 10 750000 250000
    run -0 taut diff --fail-over 20 old new
    run -0 taut diff --fail-over 0 new old
    run -1 taut diff --fail-over 19% old new
    says 'the run grew from 1.00 s to 1.20 s, which is over the limit of 19%'
    run -1 taut diff --fail-over 30 --function solve old new
    says 'solve grew from 500 ms to 750 ms'
    run -1 taut diff --fail-over 30 --function absent old new
    run -1 taut diff --fail-over much old new
}

@test "a run that died early does not pass for a fast one" {
    version old 10 500000 300000
    made_up new/profile.0.0.0 'Taut State=did not finish' <<<'main|1|5|5'
    run -1 taut diff --fail-over 10 old new
    says 'only part of a run'
}

@test "runs of different sizes are compared by their mean rank" {
    late_job four
    mkdir two && cp four/profile.[01].0.0 two
    run -0 taut diff four two
    says '-100 ms -20% 500 ms 400 ms solve'
}

@test "what cannot be compared is refused" {
    version old 10 500000 300000
    METRIC=cycles made_up new/profile.0.0.0 <<<'main|1|5|5'
    run -1 taut diff old new
    says 'cannot compare TIME with cycles'
    run -1 taut diff old
    run -1 taut diff old absent
}

@test "a loop that is added or removed does not shift its neighbours" {
    made_up old/profile.0.0.0 <<'END'
Loop: f [{a.c} {10,1}-{12,1}]|5|300|300
Loop: f [{a.c} {20,1}-{22,1}]|5|9000|9000
END
    made_up new/profile.0.0.0 <<'END'
Loop: f [{a.c} {10,1}-{15,1}]|5|700|700
Loop: f [{a.c} {16,1}-{18,1}]|5|300|300
Loop: f [{a.c} {26,1}-{28,1}]|5|4500|4500
END
    run -0 taut diff old new
    says '-50% 9.00 ms 4.50 ms Loop: f a.c:26' 'new 0 700 us 0 -> 5 Loop: f a.c:10'
    never_says a.c:16
    run -0 taut diff new old
    says '+100% 4.50 ms 9.00 ms Loop: f a.c:20' 'gone 700 us 0 5 -> 0 Loop: f a.c:10'
}
