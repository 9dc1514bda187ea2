"""Help with writing a review, in the app and on a site's own pages."""
