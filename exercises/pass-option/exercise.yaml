format: 1
chapter: 4
teaches: a pass with an option, written against interfaces
