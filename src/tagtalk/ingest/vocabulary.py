"""What headers and cells commonly mean, in English, Korean and the languages of plant software."""

import re
import unicodedata

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def header_words(header: str) -> list[str]:
    """'TagName [raw]' gives ['tag', 'name']."""
    plain = unicodedata.normalize("NFKC", header)
    plain = _BRACKETS.sub(" ", plain).strip() or plain
    return re.findall(r"[^\W_]+", _CAMEL_HUMP.sub(" ", plain).casefold())


def key(text: str) -> str:
    """A header or a word without its case, spaces, punctuation and brackets."""
    return "".join(header_words(text))


TIME = _words(
    """time timestamp datetime date ts t dt dtm dttm ds epoch unix unixtime utc stamp tmstamp
    when period zeit datum zeitstempel uhrzeit zeitpunkt fecha hora heure horodatage data
    tijd 时间 日期 日時 時刻 日付 время дата 시간 시각 일시 일자 날짜 타임스탬프 년월일 연월일"""
)
_TIME_ENDINGS = ("time", "timestamp", "date", "시간", "시각", "일시", "일자", "날짜", "년월일")
# A time column with one of these words is seldom the time of the reading.
SECONDARY_TIME = _words(
    """end to until updated update upd modified mod received inserted insert ins reg registered
    ingested loaded exported server 종료 수정 등록 수신"""
)
TIME_PARTS = {
    "year": _words("year yr yyyy jahr 년 연 년도 연도"),
    "month": _words("month mon mo monat 월"),
    "day": _words("day dd dy dom 일"),
    "day_of_year": _words("doy dayofyear julianday yday"),
    "hour": _words("hour hr hh he hourending hourbeginning hourofday stunde 시 시간대"),
    "minute": _words("minute mi 분"),
    "second": _words("second sec ss 초"),
    "millisecond": _words("millisecond milliseconds ms msec millis millitm 밀리초"),
}
CLOCK = TIME_PARTS["hour"] | _words("time hhmm hhmmss zeit uhrzeit hora heure 시간 시각 측정시간")
ZONE = _words("tz tzcd timezone utcoffset offset zeitzone")
NAME = _words(
    """tag tagname tagid tagindex tagpath name point pointname pointid item itemname itemid
    variable variablename varname metric metricname sensor sensorname sensorid signal signalname
    parameter param channel measurement measure field key series uniqueid attribute nodeid
    datapoint entityid messstelle 태그 태그명 태그이름 항목 항목명 측정항목 센서 센서명 변수 변수명
    이름 포인트 관제점 tagnm tagcd itemnm itemcd sensornm sensorcd"""
)
VALUE = _words(
    """value val values v y reading pv tagvalue varvalue measuredvalue numericvalue floatvalue
    realvalue datavalue sensorvalue result state wert messwert valeur valor
    tagval sensorval measval measvalue
    값 측정값 측정치 수치 계측값 데이터 현재값 태그값"""
)
UNIT = _words("unit units uom engunit engunits engineeringunits eu einheit unité 단위")
DESCRIPTION = _words("description desc descriptor tagdescription beschreibung 설명 태그설명")
QUALITY = _words(
    """quality q qual opcquality dataquality qualitydetail status statuscode validity qualität
    qualitycode dataintegrity 품질 상태"""
)
ROW_NUMBER = _words(
    """no nr index idx id row rowid rownum rownumber record recordno recno seq sequence
    sample scan unnamed0 indexlevel0 번호 순번 연번"""
)
_ASSET = _words(
    """machine device station site asset equipment sensor meter tag node host turbine inverter well
    line plant unit pump motor tank room zone building location channel symbol ticker city vehicle
    eqp equip anlage maschine"""
)
_ASSET_ENDINGS = re.compile(
    r"(설비|장비|호기|측정소|지점|라인|공장|센서|기기|장치|종목|계량기)(명|id|번호|코드)?$"
)
# A column named 'pump' may well say whether the pump runs, but these hold no measurement.
_NUMBERED_ASSET = _words("machine device station site asset equipment 설비 장비 측정소 지점")
_IDENTIFIER = _words("id no nr code serial")
TOTAL = re.compile(
    r"\b(sub)?totals?\b|\b(sum|summe|average|avg|mean|min|max|minimum|maximum)\b"
    r"|합계|소계|총계|평균|최대|최소",
    re.IGNORECASE,
)
# Words that stand where a number is missing. Any other word in a number column is missing too,
# but these alone never make a column a label, or a tag one of states.
_NO_VALUE = _words(
    """na nan null nil nat nd nv inf infinity div0 value ref num name missing nodata novalue invalid
    iotimeout commfail commerror ptcreated notconnect notconnected scanoff calcfailed intfshut
    configure overrange underrange ovf burnout questionable uncertain undefined unavailable
    결측 통신불량 통신오류 통신장애"""
)
_FAULT = _words("none error err timeout over under unknown 없음 오류 점검 점검중")
_STATE_PAIRS = (
    ("false", "true"),
    ("off", "on"),
    ("no", "yes"),
    ("closed", "open"),
    ("stop", "run"),
    ("stopped", "running"),
    ("inactive", "active"),
    ("정지", "가동"),
)


def names_time(header: str) -> bool:
    return not TIME.isdisjoint(header_words(header)) or key(header).endswith(_TIME_ENDINGS)


def names_asset(header: str) -> bool:
    """Whether a column says which thing was measured, like 'machine' or 'Station name'."""
    words = header_words(header)
    while words and words[-1] in _IDENTIFIER | {"name", "number"}:
        words.pop()
    return bool(words and words[-1] in _ASSET) or bool(_ASSET_ENDINGS.search(key(header)))


def names_identifier(header: str) -> bool:
    """Whether the numbers in a column are names, like those of 'machine_id'."""
    words = header_words(header)
    if len(words) > 1 and words[-1] in _IDENTIFIER:
        return words[-1] != "code" or names_asset(header)
    if key(header) in _NUMBERED_ASSET:
        return True
    return key(header).endswith(("번호", "호기")) or (
        names_asset(header) and key(header).endswith(("id", "number", "코드"))
    )


def state_pair(word: str) -> tuple[str, ...]:
    """Off and on, in the word's own case, if it is one of them: STOP and RUN for RUN."""
    style = str.upper if word.isupper() else str.title if word.istitle() else str
    return tuple(map(style, next((pair for pair in _STATE_PAIRS if word.casefold() in pair), ())))


def says_bad(word: str) -> bool:
    return key(word).startswith(("bad", "불량"))


def says_no_value(word: str) -> bool:
    return not could_be_state(word) or key(word) in _FAULT


def could_be_state(word: str) -> bool:
    """Among RUN and STOP, ERROR is one more state, but N/A is not."""
    return bool(key(word)) and key(word) not in _NO_VALUE and not says_bad(word)
