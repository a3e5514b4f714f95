# See `paths` in survival.bash. What the pthread adapter adds is left out, and so is "main>".
function complain(what) {
    print "the profile is inconsistent: " what > "/dev/stderr"
    failed = 1
}

$4 < 0 || $4 > $5 * 1.000001 + 0.01 { complain($0) }

$1 !~ />/ {
    exclusive += $4
    unexplained += $2 - $3
}

$1 == ".TAU application" {
    total += $5
    roots++
    unexplained -= $2
    next
}

$2 > 0 && $1 !~ /(^|>)(pthread_|sem_|\[PTHREAD\])[^>]*$/ {
    gsub(/(pthread_|sem_|\[PTHREAD\])[^>]*>/, "", $1)
    sub(/^\.TAU application>(main>)?/, "/", $1)
    calls[$1] += $2
}

END {
    if ((exclusive - total) ^ 2 > (total * 0.000001 + 0.01 * NR + roots) ^ 2)
        complain("exclusive times sum to " exclusive ", the roots have " total)
    if (unexplained)
        complain(unexplained " calls have no caller")
    for (path in calls)
        printf "%s=%.0f\n", path, calls[path]
    exit failed
}
