"""Messages, mailboxes and invitations."""
