"""The lit test format that judges a submission. It runs inside the sandbox, and imports only Python's library and lit.

A test's commands run one at a time, each as the judge or as the guest. The judge reads what a submission made and
never runs it. The guest runs it, and sees only censored copies of the files that its command names.
"""
