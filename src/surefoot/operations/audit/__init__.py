"""Audits by specialists, and the fixing of what they find. A kind of audit is a role's file, and no code names one."""
