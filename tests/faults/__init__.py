"""Real jobs under seeded faults, and a soak. docs/faults.md says how to run them."""
