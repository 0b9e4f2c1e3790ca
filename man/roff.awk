# What every page shares; see man(7). Needs the variables name, section, version and see_also.

function escape(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  gsub(/…/, "...", text)
  sub(/^\./, "\\\\&.", text)
  return text
}

function begin_page(summary) {
  gsub(/^snug |\.$/, "", summary)
  summary = tolower(substr(summary, 1, 1)) substr(summary, 2)
  printf ".TH %s %s \"\" \"%s\"\n.nr HY 0\n.nh\n.ad l\n", toupper(name), section, version
  printf ".SH NAME\n%s \\- %s\n", name, escape(summary)
}

function print_verbatim(lines) {
  printf ".EX\n%s.EE\n", lines
}

function end_page(  count, pages, i) {
  print ".SH SEE ALSO"
  count = split(see_also, pages, " ")
  for (i = 1; i <= count; i++) {
    sub(/\(/, " (", pages[i])
    print ".BR " pages[i] (i < count ? "," : "")
  }
  print ".PP\nThe full manual is in\n.I share/doc/snug\nunder the prefix where snug is installed."
}
