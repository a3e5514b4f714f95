# See `rows` in common.bash.
function bare(frame,    prefix) {
    sub(/ *\[\{.*/, "", frame)
    sub(/ +$/, "", frame)
    if (frame ~ /^[[.]/)
        return frame
    if (sub(/^Loop: /, "", frame))
        prefix = "Loop:"
    if (sub(/\(.*/, "", frame))
        sub(/.*[ *&]/, "", frame)
    return prefix frame
}

match($0, /" [^ ]+ [^ ]+ [^ ]+ [^ ]+ 0 GROUP="/) {
    split(substr($0, RSTART + 2, RLENGTH), value, " ")
    groups = substr($0, RSTART + RLENGTH)
    sub(/" *$/, "", groups)
    count = split(substr($0, 2, RSTART - 2), frames, " => ")
    path = bare(frames[1])
    for (i = 2; i <= count; i++)
        path = path ">" bare(frames[i])
    print path "\t" value[1] "\t" value[2] "\t" value[3] "\t" value[4] "\t" groups
}
