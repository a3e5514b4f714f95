#!/usr/bin/env bash
# Passes TAP through as it comes, and ends with the totals. Fails unless something passed and nothing
# failed.
passed=0 failed=0 skipped=''
while IFS= read -r line; do
    printf '%s\n' "$line"
    case $line in
    'ok '*'# skip'* | 'ok '*'# SKIP'*) ((++skipped)) ;;
    'ok '*) ((++passed)) ;;
    'not ok '*) ((++failed)) ;;
    esac
done
echo "$passed passed, $failed failed${skipped:+, $skipped skipped}"
((passed && !failed))
