"""From a message to a reply: who answers it, and with what."""
