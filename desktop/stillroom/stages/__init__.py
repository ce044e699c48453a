"""The five playbooks. Each looks at the data, writes the cells that a good analyst would, and reports what it found."""
