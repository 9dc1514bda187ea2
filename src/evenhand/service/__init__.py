"""The service behind ``evenhand serve``.

Start from ``app.create_app(settings.Settings(...))``. Nothing is imported here, so that a job's
process does not load the web framework.
"""
