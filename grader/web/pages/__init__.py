"""The routes, one module for each feature. `grader.web.app` includes every `router`."""
