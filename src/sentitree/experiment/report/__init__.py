"""From records to tables, figures and pages. `build.py` runs these parts in order.

frames.py    the records as tidy DataFrames: runs, answers, epochs and phrase lengths
study.py     those frames grouped by setting, with the facts about the data
estimates/   differences and their intervals, each computed once and not yet rounded
verdicts.py  a verdict on each claim, from its comparisons and from named_tests.py
answers.py   the sentences that answer a claim's question
tables/      one function for each table, with its title and text
figures/     one function for each figure, which plots a table
published/   what the papers print
findings.py  the facts that the report states; their sentences are in templates/
output/      tables as text, and the files in Markdown, LaTeX and HTML
"""
