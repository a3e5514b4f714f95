# Passes TAP through, and ends with the totals. Fails unless something passed and nothing failed.
{ print; fflush() }
/^ok .*# (skip|SKIP)/ { skipped++; next }
/^ok / { passed++ }
/^not ok / { failed++ }
END {
    printf "%d passed, %d failed%s\n", passed, failed, skipped ? ", " skipped " skipped" : ""
    exit failed || !passed
}
