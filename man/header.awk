# Turns a public header into a manual page. The opening comment is the description. After it, each
# declaration is shown as it is written, and then the comment that stood above it.

function comment_text(line) {
  gsub(/ ?\*\/$/, "", line)
  sub(/^(\/| )\* ?/, "", line)
  return line
}

function print_entry() {
  if (code != "") {
    print (entries++ ? ".PP" : ".SH INTERFACE")
    print_verbatim(code)
    if (comment != "")
      printf ".RS\n%s.RE\n", comment
  }
  code = comment = ""
}

NR == 1 {
  begin_page(comment_text($0))
  print ".SH SYNOPSIS"
  print_verbatim("#include <snug/" substr(name, length("snug_") + 1) ".h>\n")
  print ".PP\nLink with\n.BR \\-l" (name == "snug_malloc" ? "snugmalloc" : "snug") " ."
  print ".SH DESCRIPTION"
}

NR == 1, /\*\/$/ {
  line = comment_text($0)
  if (line ~ /^ /)
    print_verbatim(escape(line) "\n")
  else
    print (line == "" ? ".PP" : escape(line))
  next
}

/^#ifdef __cplusplus/, /^#endif/ { next }
/^#(ifndef|include|endif)/ || /^#define [A-Z_]+_H$/ { next }
/^\/\*/, /\*\/$/ { comment = comment escape(comment_text($0)) "\n"; next }
/\{$/ && /^[a-z]/ { in_braces = 1 }
/^\}/ { in_braces = 0 }
/^$/ && !in_braces { print_entry(); next }
{ code = code escape($0) "\n" }

END { end_page() }
