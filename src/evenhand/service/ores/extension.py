"""The settings that point MediaWiki's ORES extension at this service."""

from evenhand.edits import EditScorer
from evenhand.service.ores.statistics import statistics_of

_SETTINGS = """\
wfLoadExtension( 'ORES' );
$wgOresWikiId = '{wiki}';
$wgOresBaseUrl = '{url}/';
$wgOresLiftWingBaseUrl = '{url}/';
$wgOresUseLiftwing = false;
$wgOresLiftWingAddHostHeader = false;
$wgOresModels = [
    'damaging' => [ 'enabled' => true ],
    'goodfaith' => [ 'enabled' => false ],
];
$wgOresFiltersThresholds['damaging'] = [
{levels}
];
"""


def local_settings(wiki: str, url: str, scorer: EditScorer) -> str:
    """Lines for LocalSettings.php. A level that the model never reached is switched off."""

    def threshold(label: str, query: str) -> float | None:
        row = statistics_of(scorer).optimum(label, query)
        return row["threshold"] if row else None

    good = threshold("false", "maximum recall @ precision >= 0.995")
    maybe = threshold("true", "maximum filter_rate @ recall >= 0.9")
    likely = threshold("true", "maximum recall @ precision >= 0.6")
    very = threshold("true", "maximum recall @ precision >= 0.9")
    # A strong model reaches the precision before it has lost a tenth of the damage.
    maybe = min(filter(None, (maybe, likely)), default=None)
    ranges = {
        "likelygood": good and (0, min(1 - good, maybe or 1)),
        "maybebad": maybe and (maybe, 1),
        "likelybad": likely and (likely, 1),
        "verylikelybad": very and (very, 1),
    }
    levels = "\n".join(
        f"    '{name}' => "
        + (f"[ 'min' => {ends[0]:.3g}, 'max' => {ends[1]:.3g} ]," if ends else "false,")
        for name, ends in ranges.items()
    )
    return _SETTINGS.format(wiki=wiki, url=url, levels=levels)
