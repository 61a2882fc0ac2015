"""The views of a project, as the live page of `surefoot ui` and as the one file of `surefoot report`."""
