"""Mail through a real Postfix, set up as docs/mail.md says."""
