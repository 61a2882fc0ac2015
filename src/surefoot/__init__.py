"""Surefoot: the process is code, and done is evidence. The command line is public; these modules are not."""
