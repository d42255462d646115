"""A naive evaluator of filters, random cases for it, and the same cases played by a process."""
