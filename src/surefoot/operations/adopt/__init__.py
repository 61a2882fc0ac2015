"""Taking over a project that was begun without Surefoot.

`signs` reads what says that open work has shipped, `survey` makes a proposal of that and of the user's corrections,
and `record` writes it into the documents. `status` loads `signs` alone.
"""
