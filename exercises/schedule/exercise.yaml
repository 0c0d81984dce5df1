format: 1
chapter: 8
teaches: tiling and fusing in the transform dialect
