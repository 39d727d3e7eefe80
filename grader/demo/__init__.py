"""An invented class in the middle of its term, for `grader demo`."""
