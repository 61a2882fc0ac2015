"""The stages that write documents: what each job is told, the gates on its papers, and what is installed."""
