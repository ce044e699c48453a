"""Work that comes round again: saved jobs, and finding similar work from before."""
