"""`surefoot gsd-tools`: GSD's verbs, arguments and JSON keys over Surefoot's own parsers and transactions."""
