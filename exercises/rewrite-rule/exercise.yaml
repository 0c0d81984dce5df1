format: 1
chapter: 3
teaches: a rewrite rule with conditions
