"""One module per question.

Each has a cached function of data and keywords, whose signature is all that it depends on, and a short public one
that unpacks a study for it. The public one's keywords are parameters, such as `C=10`, which override the study's.
"""
