"""The author's features, under ORES's names. The default model reads none of them."""

from math import nan

from evenhand.edits.records import Author

IS_ANONYMOUS = "feature.revision.user.is_anon"
ACCOUNT_AGE = "feature.temporal.revision.user.seconds_since_registration"
_RIGHTS = {
    "feature.revision.user.is_admin": {"sysop"},
    "feature.revision.user.has_advanced_rights": {
        "bureaucrat",
        "checkuser",
        "oversight",
        "suppress",
    },
    "feature.revision.user.is_curator": {"rollbacker", "abusefilter", "autopatrolled", "reviewer"},
    "feature.revision.user.is_bot": {"bot"},
    "feature.revision.user.is_trusted": {"autoreviewer", "extendedconfirmed"},
    "feature.revision.user.is_patroller": {"patroller"},
}
AUTHOR_FEATURES = (IS_ANONYMOUS, ACCOUNT_AGE, *_RIGHTS)


def author_features(author: Author | None) -> dict[str, float]:
    """Each is NaN where it is unknown. An anonymous author has age 0 and no rights, as in ORES."""
    author = author or Author()
    age, groups = (0.0, ()) if author.anonymous else (author.account_age_seconds, author.groups)
    return {
        IS_ANONYMOUS: nan if author.anonymous is None else author.anonymous,
        ACCOUNT_AGE: nan if age is None else age,
    } | {
        name: nan if groups is None else bool(having & {*groups})
        for name, having in _RIGHTS.items()
    }
