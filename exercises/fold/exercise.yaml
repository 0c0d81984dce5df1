format: 1
chapter: 7
teaches: a fold that is exact in floating point
