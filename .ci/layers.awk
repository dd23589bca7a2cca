# awk -f layers.awk layers.txt SOURCE...: reports each #include that breaks the order of layers.

# The layer of a path as it is written in an #include, or "" for a header from outside the project.
function layer_of(path,    part, count) {
  count = split(path, part, "/")
  if (part[1] != "weft") return count > 1 && part[1] in rank ? part[1] : ""
  if (part[2] == "detail") return part[3] in rank ? part[3] : "?"
  sub(/\.hpp$/, "", part[2])
  return part[2] in public ? public[part[2]] : "?"
}

function report(problem) {
  print FILENAME ":" FNR ": " problem
  failed = 1
}

FILENAME == ARGV[1] {
  if (/^#/ || NF == 0) next
  if (!($1 in rank)) rank[$1] = ++layers
  for (i = 2; i <= NF; i++) public[$i] = $1
  next
}

FNR == 1 {
  own = layer_of(substr(FILENAME, index(FILENAME, "/") + 1))
  if (!(own in rank)) report("belongs to no layer; see " ARGV[1])
}

/^ *# *include/ && own in rank {
  split($0, quoted, /[<>"]/)
  header = quoted[2]
  used = layer_of(header)
  if (header ~ /\.\.\//) report("includes " header " by a relative path, which hides its layer")
  if (!(used in rank)) next
  internal = header !~ /^weft\// || header ~ /^weft\/detail\//
  if (rank[used] > rank[own])
    report(own " must not know " used ", but includes " header)
  else if (internal && rank[own] >= rank["batch"] && rank[used] < rank["batch"])
    report(own " must use only the library's public headers, but includes " header)
}

END { exit failed }
