"""Follow a Discourse forum, and post the nudges that people approve."""
