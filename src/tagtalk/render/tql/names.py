"""The names that TQL has, by what they do."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOURCES = _names("SQL SQL_SELECT QUERY FAKE BYTES STRING ARGS SCRIPT HTTP CSV")
MAPS = _names(
    """
    SQL SCRIPT HTTP SET TAKE DROP FILTER FILTER_CHANGED FLATTEN GROUP GROUPBYKEY POPKEY PUSHKEY
    MAPKEY POPVALUE PUSHVALUE MAPVALUE MAP_AVG MAP_MOVAVG MAP_LOWPASS MAP_KALMAN MAP_DIFF
    MAP_ABSDIFF MAP_NONEGDIFF MAP_DISTANCE TRANSPOSE TIMEWINDOW HISTOGRAM BOXPLOT FFT WHEN THROTTLE
    SHELL
    """
)
SINKS = _names(
    """
    CSV JSON NDJSON MARKDOWN HTML TEXT BOX DISCARD GEOMAP CHART CHART_LINE CHART_BAR CHART_SCATTER
    CHART_LINE3D CHART_BAR3D CHART_SURFACE3D CHART_SCATTER3D INSERT APPEND SQL
    """
)
STATEMENTS = SOURCES | MAPS | SINKS
# These make a SELECT of their arguments.
ASSEMBLE_SQL = _names("SQL_SELECT QUERY")

# What each does besides reading. It names the message `tql.effect.<kind>`.
EFFECTS = {
    "INSERT": "writes",
    "APPEND": "writes",
    "SHELL": "program",
    "SCRIPT": "program",
    "do": "program",
    "HTTP": "outside",
    "doHttp": "outside",
    "bridge": "outside",
    "file": "outside",
    "doLog": "writes",
    "logProgress": "writes",
    "cache": "writes",
}
# Known to compute and nothing else. Neo has a few more, and a script that uses one is not run.
HARMLESS = _names(
    """
    key value param payload escapeParam option args list dict len element lazy glob regexp
    abs acos acosh asin asinh atan atanh ceil cos cosh exp exp2 floor log log10 log2 mod pow pow10
    remainder round sin sinh sqrt tan tanh trunc
    linspace linspace50 meshgrid arrange once simplex random freq oscillator sphere json csv
    latlon geoPoint geoCircle geoMultiPoint geoPolygon geoLineString geoPointMarker geoCircleMarker
    tz time timeAdd roundTime parseTime range period nullValue timeformat sqlTimeformat
    ansiTimeformat timeUnix timeUnixMilli timeUnixMicro timeUnixNano timeYear timeMonth timeDay
    timeHour timeMinute timeSecond timeNanosecond timeISOYear timeISOWeek timeYearDay timeWeekDay
    from limit between dump table tag minHz maxHz retain useFirstWithLast noWait model fixed
    bins category order boxplotInterp boxplotOutput by timewindow where predict weight
    first last min max count sum mean avg variance stddev stderr rms rss lrs entropy mode moment cdf
    correlation covariance quantile quantileInterpolated median medianInterpolated
    parseFloat parseBool strTime strTrimSpace strTrimPrefix strTrimSuffix strReplace strReplaceAll
    strHasPrefix strHasSuffix strSprintf strSub strIndex strLastIndex strToUpper strToLower
    separator sep trimspace charset col field stringType datetimeType doubleType timeType floatType
    boolType header heading delimiter precision rownum rowsArray rowsFlatten transpose
    substituteNull brief briefCount html boxStyle boxDrawBorder boxSeparateColumns
    size theme title subtitle chartOption chartJSCode chartJson chartID chartDispatchAction plugins
    xAxis yAxis zAxis dataZoom gridSize lineWidth opacity autoRotate seriesLabels globalOptions
    visualMap visualMapColor markArea markXAxis markYAxis toolboxDataView toolboxDataZoom
    toolboxSaveAsImage initialLocation tileTemplate tileGrayscale tileOption geomapID icon
    """
)
HELPERS = HARMLESS | (EFFECTS.keys() - STATEMENTS)
CONSTANTS = _names("true false NULL nil PI")
