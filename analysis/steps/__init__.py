"""One module per question.

The work is done by cached functions of data and keywords, whose signatures are all that they depend on. A short public
function unpacks a study for them. Its keywords are parameters, and where one is None the study's value is used.
"""
