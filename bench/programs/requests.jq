# A web server's log: parses the lines, groups them by path and summarizes each group.
def line:
  {
    client: "10.0.\(. * 7 % 251).\(. * 13 % 241)",
    url: "/api/v\(. % 3)/items/\(. * 7919 % 997)?page=\(. % 17)&sort=name",
    status: [200, 200, 200, 304, 404, 500][. * 31 % 6],
    timings: [range(1 + . % 5) as $hop | (. + $hop) * 613 % 900]
  }
  | tojson;

def parse:
  fromjson
  | (.url | split("?")) as [$path, $query]
  | . + {path: $path, query: ($query | split("&") | map(split("=") | {(.[0]): .[1]}) | add)};

[range(30000) | line | parse]
| group_by(.path)
| map({
    path: .[0].path,
    clients: (map(.client) | unique | length),
    errors: (map(select(.status >= 400)) | length),
    slowest: (map(.timings | add) | max)
  })
| sort_by(-.slowest, .path)
| .[:5]
