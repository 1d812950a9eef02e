# Turns the lines of `run` into ratios between each side's best figure.

function keep_least(name, value) {
  if (!(name in best) || value < best[name]) best[name] = value
}

function compare(label, peer, own, unit, target,    ratio) {
  ratio = best[peer] / best[own]
  if (ratio < target) has_missed = 1
  printf "%-50s%8.2f %s   ours %6.2f %s   %5.1f×   target %2d×   %s\n", \
    label, best[peer], unit, best[own], unit, ratio, target, (ratio >= target ? "met" : "MISSED")
}

BEGIN { has_missed = 0 }
{ keep_least($1, $2) }
$1 == "ours_load" { keep_least("ours_ready", $3) }
$1 !~ /_load$/ { checksum[$1] = $3 }

END {
  for (side in checksum) {
    if ((checksum[side] / checksum["ours"] - 1) ^ 2 > 1e-4 ^ 2) {
      printf "error: %s made another pose: checksum %s against %s\n", side, checksum[side], checksum["ours"]
      exit 1
    }
  }
  compare("pose: three.js", "three", "ours", "µs", 32)
  compare("load: three.js, against read and checked", "three_load", "ours_load", "ms", 1)
  compare("load: three.js, against every clip measured too", "three_load", "ours_ready", "ms", 1)
  exit has_missed
}
