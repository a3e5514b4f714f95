# Turns a command's --help into a man page. Takes the variables `page` and `version`.
function text(line) {
    gsub(/\\/, "\\e", line)
    gsub(/-/, "\\-", line)
    while (sub(/`/, "\\fB", line))
        sub(/`/, "\\fR", line)
    return "\\&" line
}

# Changes between filled text, verbatim lines and lists.
function enter(wanted) {
    if (mode == "verbatim" && wanted != mode)
        print ".fi"
    if (wanted != "list" && wanted != "" && wanted != mode && !after_heading)
        print ".PP"
    if (wanted == "verbatim" && wanted != mode)
        print ".nf"
    mode = wanted
    after_heading = 0
}

function heading(title) {
    enter("")
    print ".SH " toupper(title)
    after_heading = 1
}

function item(term, meaning) {
    enter("list")
    print ".TP\n.B " text(term)
    if (meaning != "")
        print text(meaning)
}

!named && (sub(/^Usage: /, "") || sub(/^   +(or: +)?/, "")) {
    usage = usage (usage ? "\n.br\n" : "") text($0)
    next
}
!named && NF {
    named = 1
    sub(/\.$/, "")
    printf ".TH %s 1 \"\" \"Taut %s\" \"Taut Manual\"\n", toupper(page), version
    print ".SH NAME\n" page " \\- " text(tolower(substr($0, 1, 1)) substr($0, 2))
    print ".SH SYNOPSIS\n" usage
    next
}
/^[A-Z][A-Za-z ]*:$/ && mode == "" {
    heading(substr($0, 1, length($0) - 1))
    listing = 1
    next
}
!NF {
    listing = 0
    enter("")
    next
}
listing && /^  [^ ]/ {
    line = substr($0, 3)
    gap = match(line, /  +/)
    item(gap ? substr(line, 1, gap - 1) : line, gap ? substr(line, gap + RLENGTH) : "")
    next
}
listing && sub(/^   +/, "") {
    print text($0)
    next
}
{
    if (!described++)
        heading("description")
    enter(/^ / ? "verbatim" : "text")
    print text($0)
}
END {
    heading("see also")
    print page == "taut" ? "tau_cc.sh(1), tau_exec(1), taut\\-report(1)" : "taut(1)"
}
