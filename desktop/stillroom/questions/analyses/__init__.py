"""From a request that names an analysis of the Statistics menu to its study."""
