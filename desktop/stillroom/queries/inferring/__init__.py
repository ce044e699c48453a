"""Working out what tables mean from their headings, their profiles and a sample of their rows."""
