import numpy as np
import pandas as pd
import pytest
from case_files import write_table

import nnsim
from nnsim.data.cells import Kind, kind_of
from nnsim.data.timestamps import parse_dates

ROW_COUNT = 96
ROWS = np.arange(ROW_COUNT)
RAMP = ROWS + 0.5
NOISE = np.random.default_rng(0).normal(size=ROW_COUNT).round(3)
HOURS = pd.date_range("2023-12-30 05:00", periods=ROW_COUNT, freq="h")
DAYS = pd.date_range("2022-12-01", periods=ROW_COUNT)
MONTHS = pd.date_range("1950-03-01", periods=ROW_COUNT, freq="MS")
QUARTERS = pd.date_range("1950-01-01", periods=ROW_COUNT, freq="QS")
FORWARD, BACKWARD = slice(None), slice(None, None, -1)
SPELLINGS = {
    form: (moments, list(moments.strftime(form)))
    for moments, forms in (
        (HOURS, ["%Y年%m月%d日 %H时", "%Y年%m月%d日%H时%M分", "%Y年%m月%d日%H:%M", "%a %b %d %H:%M:%S %Y"]),
        (HOURS, ["%a %b %d %H:%M:%S UTC %Y", "%a %d %b %Y %H:%M:%S GMT"]),
        (HOURS, ["%Y%m%d_%H%M%S", "%Y%m%d %H:%M", "%Y%m%dT%H%M%S"]),
        (MONTHS, ["%Y年%m月", "%m/%Y"]),
    )
    for form in forms
} | {
    form: (QUARTERS, [form.format(year=each.year, quarter=each.quarter) for each in QUARTERS])
    for form in ("{year}Q{quarter}", "{year}-Q{quarter}", "Q{quarter} {year}")
}
CALENDARS = {
    "months": {"Year": MONTHS.year, "Month": MONTHS.month},
    "days": {"年": DAYS.year, "月": DAYS.month, "日": DAYS.day},
    "hours": {"year": HOURS.year, "month": HOURS.month, "day": HOURS.day, "hour": HOURS.hour},
    "compact date and clock": {"date": HOURS.strftime("%Y%m%d"), "time": HOURS.strftime("%H:%M")},
}
TIME_COLUMNS = CALENDARS | {form: {"when": texts} for form, (_, texts) in SPELLINGS.items()}
DURATIONS = [f"{a}:{b}" for a, b in np.random.default_rng(1).integers((1, 10), (20, 60), (ROW_COUNT, 2))]


def write_log(tmp_path, columns, order=FORWARD, y=RAMP):
    columns = {name: np.asarray(values)[order] for name, values in (columns | {"y": y}).items()}
    return write_table(tmp_path / "log.csv", columns)


def write_stores(tmp_path, order=FORWARD, name="store", stores=("A", "B", "C")):
    columns = {name: np.repeat(stores, 32), "date": np.tile(DAYS[:32].strftime("%Y-%m-%d"), 3)}
    return write_log(tmp_path, columns, order, RAMP + 1000 * (ROWS // 32))


@pytest.mark.parametrize("order", [FORWARD, BACKWARD])
@pytest.mark.parametrize("delays", [(1,), (1, 5), (5,)])
def test_delays_stay_within_one_block(tmp_path, order, delays):
    path = write_stores(tmp_path, order)
    run = nnsim.load(path, inputs="y", targets="y", lags=delays, rule="least-squares").finish()
    assert run.data.samples == 3 * (32 - delays[-1])
    assert (run.data.T[0] - run.data.P[-1] == delays[-1]).all()
    assert nnsim.predict(run, path).count([""]) == 3 * delays[-1]


def test_blocks_are_split_by_timestamp_after_saving(tmp_path):
    nnsim.save(nnsim.load(write_stores(tmp_path), lags="1", targets="y"), tmp_path / "stores.nnsim")
    run = nnsim.load(tmp_path / "stores.nnsim").finish()
    timestamps, roles = run.data.metadata.timestamps, run.data.roles
    assert timestamps[roles == 0].max() < timestamps[roles == 2].min()
    assert set(run.data.T[0, roles == 2] // 1000) == {0, 1, 2}


@pytest.mark.parametrize(("name", "stores"), [("city", ("A", "B", "C")), ("store", (1, 2, 3))])
@pytest.mark.parametrize("order", [ROWS.reshape(3, 32).T.ravel(), NOISE.argsort()], ids=["by date", "shuffled"])
def test_interleaved_series_are_refused(tmp_path, name, stores, order):
    with pytest.raises(nnsim.InputError, match=f"2022-12-01, .* repeat for the values of “{name}”"):
        nnsim.load(write_stores(tmp_path, order, name, stores), lags="1", targets="y")


@pytest.mark.parametrize("order", [FORWARD, BACKWARD])
@pytest.mark.parametrize(
    "columns",
    [
        {"date": DAYS.strftime("%Y-%m-%d")[ROWS // 3], "shift": np.tile(["A", "B", "C"], 32)},
        {"date": DAYS.strftime("%Y-%m-%d")[ROWS // 8], "duration": DURATIONS},
        {"time": [f"10:00:{row // 4:02}" for row in ROWS]},
        {"date": DAYS.strftime("%d-%b")},
        {"time": [f"{(8, 14, 22)[row % 3]}:00" for row in ROWS]},
        {"time": [f"{row * 2 % 60}:00" for row in ROWS]},
    ],
    ids=["shifts", "dates beside durations", "coarse clock", "no year", "three times a day", "minutes"],
)
def test_a_log_is_ordered_without_gaps(tmp_path, columns, order):
    data = nnsim.load(write_log(tmp_path, columns, order), lags="1", targets="y").data
    assert data.T[0].tolist() == RAMP[1:].tolist()


@pytest.mark.parametrize("order", [FORWARD, BACKWARD])
def test_office_hours_have_a_gap_each_night(tmp_path, order):
    data = nnsim.load(write_log(tmp_path, {"clock": [f"{9 + row % 8}:00" for row in ROWS]}, order), lags="1").data
    assert data.T[0].tolist() == RAMP[ROWS % 8 > 0].tolist()


@pytest.mark.parametrize(
    "columns",
    [
        {"date": ROWS % 30 + 1},
        {"日期": ROWS % 30 + 1},
        {"time": ["8:00", "22:00"] * 48},
        {"time": ["22:00", "8:00"] * 48},
        {"duration": DURATIONS},
        {"due": DAYS.strftime("%Y-%m-%d")[np.random.default_rng(2).integers(60, size=ROW_COUNT)]},
    ],
    ids=["day of the month", "day of the month in Chinese", "morning first", "evening first", "durations", "due dates"],
)
def test_the_file_order_is_kept(tmp_path, columns):
    assert nnsim.load(write_log(tmp_path, columns), lags="1").data.T[0].tolist() == RAMP[1:].tolist()


@pytest.mark.parametrize(
    "dates",
    [DAYS.strftime("%Y-%m-%d"), DAYS.strftime("%Y%m%d"), 45_000 + ROWS, 1_700_000_000 + 60 * ROWS],
    ids=["ISO", "compact", "Excel", "Unix"],
)
@pytest.mark.parametrize("order", [NOISE.argsort(), np.roll(ROWS, 30)], ids=["shuffled", "concatenated"])
def test_distinct_dates_are_sorted(tmp_path, dates, order):
    assert nnsim.load(write_log(tmp_path, {"date": dates}, order), lags="1").data.T[0].tolist() == RAMP[1:].tolist()


@pytest.mark.parametrize(
    "texts",
    [DURATIONS, ["1:10", "1:20", "1:50"] * 32, np.repeat(["1:10", "1:20", "1:50"], 32)],
    ids=["durations", "cyclic ratios", "sorted ratios"],
)
def test_durations_and_ratios_are_no_timestamps(tmp_path, texts):
    assert nnsim.load(write_log(tmp_path, {"mix": texts, "a": NOISE}), targets="y").data.metadata.timestamps is None


@pytest.mark.parametrize("form", SPELLINGS)
def test_spellings_are_parsed(form):
    moments, texts = SPELLINGS[form]
    assert set(map(kind_of, texts)) == {Kind.DATE}
    assert parse_dates(texts).tolist() == [moment.timestamp() for moment in moments]


@pytest.mark.parametrize("name", TIME_COLUMNS)
def test_newest_first_rows_are_split_by_time_and_forecast_forward(tmp_path, name):
    path = write_log(tmp_path, TIME_COLUMNS[name], BACKWARD, RAMP + NOISE / 100)
    run = nnsim.load(path, lags="1:4", rule="least-squares").finish()
    assert run.data.samples == ROW_COUNT - 4
    assert nnsim.predict(run, path, ahead=2)[-2:] == [[pytest.approx(value, abs=0.2)] for value in (96.5, 97.5)]
    roles = nnsim.load(write_log(tmp_path, TIME_COLUMNS[name] | {"a": NOISE}, BACKWARD)).data.roles
    assert roles[0] == 2 and (np.diff(roles) <= 0).all()


def test_unordered_years_and_months_are_no_timestamps(tmp_path):
    assert nnsim.load(write_log(tmp_path, CALENDARS["months"], NOISE.argsort())).data.metadata.timestamps is None


def test_interleaved_series_are_refused_by_predict():
    values = np.random.default_rng(0).normal(size=100).cumsum()
    dates = [*pd.date_range("2024", periods=50)] * 2
    frame = pd.DataFrame({"store": np.repeat(["A", "B"], 50), "date": dates, "y": values})
    run = nnsim.load(frame, lags="1").finish()
    with pytest.raises(nnsim.InputError, match="would mix several series"):
        nnsim.predict(run, frame.sort_values("date", kind="stable"))


def test_a_clock_of_any_name_does_not_hide_serial_correlation():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)).cumsum(axis=0), columns=list("abcy"))
    run = nnsim.load(frame.assign(tick=60 * np.arange(300)), kind="knn").finish()
    assert "serial-correlation" in [finding.code for finding in nnsim.findings(run)]
