"""The settings that point MediaWiki's ORES extension at this service."""

from evenhand.edits import EditScorer
from evenhand.service.ores.model_info import statistics_of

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
    """Lines for LocalSettings.php. A level with no threshold of its own is switched off."""

    def thresholds(label: str, *queries: str, precision: float = 0) -> list[float]:
        rows = (statistics_of(scorer).optimum(label, query) for query in queries)
        return [row["threshold"] for row in rows if row and row["precision"] >= precision]

    good = min(thresholds("false", "maximum recall @ precision >= 0.995"), default=None)
    likely = min(thresholds("true", "maximum recall @ precision >= 0.6"), default=None)
    # A strong model meets several of the extension's own goals at one threshold, so each of the
    # outer levels has a second goal.
    looser = "maximum filter_rate @ recall >= 0.9", "minimum threshold @ precision >= 0.15"
    stricter = "maximum recall @ precision >= 0.9", "maximum threshold @ recall >= 0.5"
    maybe = next((each for each in thresholds("true", *looser) if each < (likely or 1)), None)
    precise = thresholds("true", *stricter, precision=0.9)
    very = next((each for each in precise if each > (likely or 1)), None)
    ranges = {
        "likelygood": good and (0, min(1 - good, maybe or likely or 1)),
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
