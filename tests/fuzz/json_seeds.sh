#!/usr/bin/env bash
# The manual's examples, the built-in descriptions, a case.json and a list of outputs.
set -euo pipefail

cp scenes/*.json "$1"
awk -v folder="$1" '/^```/ { file = /json/ ? folder "/manual-" NR : ""; next }
                    file { print >file }' docs/*.md
cat >"$1/case" <<END
{"cameras": 2, "colours": 1, "width": 80, "height": 64, "kernel_pitch": 16, "kernels_hor": 7,
 "kernels_vert": 6, "positions": [[0, 0], [1, 0]], "pairs": [[0, 1]], "image_variance": [0.9],
 "corr_weights": [1], "corr_rb_variance": 0.5, "corr_variance": 0.9, "corr_radius": 4,
 "fat_zero": 30, "texture_weights": [1], "diff_sigma": 1.5, "compare_tiles": [1, 1]}
END
cat >"$1/outputs" <<END
# tileproc may replace these outputs: CRC-32, bytes, name
0a1b2c3d 1024 depth.tif
ffffffff 7 report.json
END
