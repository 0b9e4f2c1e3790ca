# Turns a --help text into a manual page. The text is paragraphs: prose, or a heading that ends in a
# colon over indented lines. The first prose is the summary.

BEGIN { RS = ""; FS = "\n" }

function verbatim_lines(  i, lines) {
  for (i = 2; i <= NF; i++)
    lines = lines escape(substr($i, 3)) "\n"
  return lines
}

# Two spaces or more part a term from its meaning.
function tagged_lines(  i, cells, lines) {
  for (i = 2; i <= NF; i++)
    if (split(substr($i, 3), cells, /  +/) == 2 && cells[1] != "")
      lines = lines ".TP\n.B " escape(cells[1]) "\n" escape(cells[2]) "\n"
    else
      lines = lines escape(cells[1] cells[2]) "\n"
  return lines
}

$1 == "Usage:" { usage = verbatim_lines(); next }
$1 == "Examples:" { examples = verbatim_lines(); next }
$1 ~ /Options:$/ { options = options tagged_lines(); next }
$1 ~ /^[A-Z][a-z ]*:$/ {
  lists = lists ".SH " toupper(substr($1, 1, length($1) - 1)) "\n" tagged_lines()
  next
}
summary == "" { summary = $0; prose = escape($0) "\n"; next }
{ prose = prose ".PP\n" escape($0) "\n" }

END {
  begin_page(summary)
  print ".SH SYNOPSIS"
  print_verbatim(usage)
  printf ".SH DESCRIPTION\n%s%s", prose, lists
  if (options != "")
    printf ".SH OPTIONS\n%s", options
  if (examples != "") {
    print ".SH EXAMPLES"
    print_verbatim(examples)
  }
  end_page()
}
