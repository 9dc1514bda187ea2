"""The web app: its pages, and the routes and jobs that only they need.

Nothing is imported here, so that a job's process does not load the web framework.
"""
