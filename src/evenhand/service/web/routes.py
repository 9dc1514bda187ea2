"""Every route that the web app adds to the service."""

from evenhand.service.web import aspects, choices, downloads, overview, pages, reports, writing
from evenhand.service.web.studies import routes as studies

ROUTERS = [
    each.router
    for each in (overview, reports, downloads, choices, aspects, studies, writing, pages)
]
