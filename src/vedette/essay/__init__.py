"""Find essays that are worth a conversation about machine writing."""
