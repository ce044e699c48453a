"""The Catalogue tab, which shows what the data means and takes corrections."""
