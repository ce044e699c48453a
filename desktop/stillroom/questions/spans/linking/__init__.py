"""The learned reader: what everyday words mean in the tables, where no name or listed word says so."""
