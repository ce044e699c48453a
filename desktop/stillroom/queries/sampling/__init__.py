"""From a statistical study to its outcome: the `fields` that can be `variables`, `fetching` them, and `outcomes`."""
