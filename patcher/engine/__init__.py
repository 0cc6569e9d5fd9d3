"""Load the rules, choose among them, and turn files into findings and fixed files.

Commands enter through `plan.Planner`. The data goes one way, through these modules:

    flags, choices   the flags and each tree's settings say which rules run, and with which option
    jobs             a Job is one rule on one file
    judge            on one version of the files, a job comes to an Attempt: a finding and a repair
    rounds           makes the repairs, checks them, and tries again on the changed files
    result           a job's first and last Attempt give its Result
"""
