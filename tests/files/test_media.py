import json
import struct
import wave
import zlib

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from recordings import images, sounds, tone, write_sound
from scipy import signal, stats
from scipy.io import wavfile
from sklearn.decomposition import PCA

import nnsim
from nnsim.cli import main
from nnsim.core.progress import Cancelled, watching
from nnsim.data.sounds import band_edges
from nnsim.editing import edits, sample_edits
from nnsim.exporters import FORMATS


def edited(run, edit, *arguments):
    return run.revised(edit(run, *arguments))


def apart(data):
    return all(len(set(data.roles[data.groups == group])) == 1 for group in set(data.groups))


@pytest.mark.parametrize("width", [1, 2, 3, 4, "float"])
def test_every_depth_of_stereo_gives_the_same_wave(tmp_path, width):
    x, path = tone(440), tmp_path / "a.WAV"
    both = np.column_stack([1.5 * x, 0.5 * x])
    if width == "float":
        wavfile.write(path, 8000, both.astype(np.float32))
    else:
        whole = (both * 2 ** (8 * width - 1)).round().astype("<i8") + 128 * (width == 1)
        with wave.open(str(path), "wb") as file:
            file.setparams((2, width, 8000, 0, "NONE", ""))
            file.writeframes(whole.view(np.uint8).reshape(-1, 8)[:, :width].tobytes())
    assert nnsim.load(path).data.P.T.ravel() == pytest.approx(x, abs=0.005 if width == 1 else 1e-4)


@pytest.mark.parametrize(("frame", "bands"), [(256, 16), (101, 50), (32, 16), (2, 1)])
def test_bands_agree_with_scipy(tmp_path, frame, bands):
    path = write_sound(tmp_path / "a.wav", tone(440))
    density = signal.spectrogram(wavfile.read(path)[1] / 32768, 8000, "hann", frame, 0, detrend=False)[2]
    edges = band_edges(8000, frame, bands)
    assert (edges[0], edges[-1]) == (1, frame // 2 + 1) and np.diff(edges).min() >= 1
    power = [density[edges[k] : edges[k + 1]].sum(axis=0) * 8000 / frame for k in range(bands)]
    assert np.allclose(nnsim.load(path, frame=frame, bands=bands).data.P, 10 * np.log10(np.add(power, 1e-10)))


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "P", "16", "turned"])
def test_every_mode_gives_the_same_pixels(tmp_path, mode):
    grey = np.random.default_rng(0).integers(0, 255, (6, 9), np.uint8)
    grey[0, 0], exif = 255, Image.Exif()
    if mode == "turned":
        image, exif[0x0112] = Image.fromarray(np.rot90(grey)), 6
    else:
        image = Image.fromarray(grey.astype(np.uint16) * 257) if mode == "16" else Image.fromarray(grey).convert(mode)
    if mode == "RGBA":
        image.putpixel((0, 0), (0, 0, 0, 0))
    image.save(tmp_path / "a.png", exif=exif)
    run = nnsim.load(tmp_path)
    assert run.settings["picture"] == (6, 9) and np.allclose(run.data.P[:, 0], grey.ravel() / 255)


def test_texture_agrees_with_scipy(tmp_path):
    grey = np.random.default_rng(0).binomial(255, 0.1, (30, 40)).astype(np.uint8)
    Image.fromarray(grey).save(tmp_path / "a.png")
    data, x = nnsim.load(tmp_path, features="texture").data, grey / 255
    found = dict(zip(data.inputs, data.P[:, 0], strict=True))
    assert found["skewness"] == pytest.approx(stats.skew(x.ravel()), 1e-4)
    assert found["entropy"] == pytest.approx(stats.entropy(np.bincount(grey.ravel() // 8), base=2))
    assert found["across 1"] == pytest.approx(np.sqrt(np.square(np.diff(x, axis=1)).mean()))


def test_recordings_stay_whole_through_edits_and_saving(tmp_path):
    run = nnsim.load(sounds(tmp_path / "in"), kind="mlp")
    assert run.data.labels == ("low", "middle", "高音") and apart(run.data)
    assert all(len(set(run.data.sample_labels(which))) == 3 for which in run.data.parts.values())
    run = edited(edited(run, sample_edits.remove_samples, [0, 1, 2, 3, 9]), sample_edits.insert_sample, 5)
    run = edited(run, sample_edits.remove_input)
    nnsim.save(run, tmp_path / "a.nnsim")
    again = nnsim.load(tmp_path / "a.nnsim", data_seed=3).finish()
    assert np.array_equal(again.data.groups, run.data.groups) and apart(again.data)
    assert not np.array_equal(again.data.roles, run.data.roles)
    assert nnsim.predict(again, write_sound(tmp_path / "new.wav", tone(310))) == [["file", "class"], ["new.wav", "low"]]
    with pytest.raises(nnsim.InputError, match="could not give another"):
        sample_edits.add_input(run)


def test_too_few_recordings_are_not_split(tmp_path):
    run = nnsim.load(sounds(tmp_path, each=1), frame=128)
    assert run.data.roles is None and "too few recordings to split" in " ".join(run.experiment.notes)


def test_components_are_those_of_the_training_images(tmp_path):
    run = nnsim.load(images(tmp_path / "in"), components=5, kind="mlp").finish()
    nnsim.save(nnsim.branch(run), tmp_path / "a.nnsim")
    opened = nnsim.load(tmp_path / "a.nnsim")
    for each in run, edited(edited(opened, sample_edits.remove_samples, [3]), edits.change, {"data_seed": 1}):
        X = each.data.pixels.T
        theirs = PCA(5, svd_solver="full").fit(X[each.data.parts["train"]]).transform(X)
        assert np.allclose(np.abs(each.data.P.T), np.abs(theirs))
    new = images(tmp_path / "new", seed=1)
    answers = nnsim.predict(opened, new)
    assert len(answers) == 41 and all(name.startswith(answer) for name, answer in answers[1:])
    for suffix in ".json", ".csv", ".npz", ".mat":
        nnsim.export(run.network, path := tmp_path / f"net{suffix}")
        loaded = nnsim.load(new, weights=path, **run.data.extractor.settings.given())
        assert np.allclose(loaded.network.extractor.axes, run.data.extractor.axes)
    with pytest.raises(nnsim.InputError, match="they are for features=components"):
        nnsim.load(new, components=5, size="8x8", weights=path)
    with pytest.raises(nnsim.InputError, match="principal components"):
        sample_edits.set_cells(run, 0, 0, [[1]])


def test_every_export_says_what_it_expects(tmp_path):
    network = nnsim.load(sounds(tmp_path / "in")).finish().network
    for suffix in FORMATS:
        nnsim.export(network, path := tmp_path / f"net{suffix}")
        path = path.with_suffix(".h") if suffix == ".c" else path
        text = str(np.load(path)["features"]).encode() if suffix == ".npz" else path.read_bytes()
        assert b"features=bands sample_rate=8000 frame=1024 bands=16" in text
    assert "10 log10" in json.loads((tmp_path / "net.json").read_text("utf-8"))["feature_recipe"]


def test_the_command_line_goes_from_an_untidy_folder_to_answers(tmp_path):
    folder, new, project = sounds(tmp_path / "声音"), sounds(tmp_path / "new", 1, seed=50), str(tmp_path / "a.nnsim")
    for name in "Thumbs.db", "low/._low0.wav", "readme.txt":
        (folder / name).write_text("not a sound")
    write_sound(folder / "low/silent.wav", np.zeros(8000))
    for root in folder, new:
        write_sound(root / "low/short.wav", np.zeros(0))
    trained = CliRunner().invoke(main, ["train", str(folder), "--bands", "12", "-o", project])
    assert trained.exit_code == 0 and "Thumbs" not in trained.stderr
    assert all(name in trained.stderr for name in ("readme.txt", "low/silent.wav", "low/short.wav"))
    assert CliRunner().invoke(main, ["predict", project, str(new)]).stdout.splitlines() == [
        "file,class", "low/low0.wav,low", "low/short.wav,", "middle/middle0.wav,middle", "高音/高音0.wav,高音",
    ]  # fmt: skip


@pytest.mark.parametrize("name", ["{:03}.wav", "{}", r"C:\mill\{:03}.WAV"])
def test_a_table_gives_numbers_to_fit(tmp_path, name):
    for k in range(1, 9):
        write_sound(tmp_path / f"{k:03}.wav", tone(200 * k))
    (tmp_path / "sizes.csv").write_text(
        "file;size;remark\n" + "".join(f"{name.format(k)};{k};checked\n" for k in range(9, 1, -1))
    )
    run = nnsim.load(tmp_path)
    assert run.settings["task"] == "fit" and run.data.targets == ("size",)
    assert run.data.one_of_each().T.tolist() == [[2, 3, 4, 5, 6, 7, 8]]
    assert "001.wav" in " ".join(run.data.notes) and "no file for line 2" in " ".join(run.data.notes)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("0.png,1\n", "may be any of"), ("down/0.png,1\ndown/0,2\n", "another target"), ("cat,1.5\n", "No column holds")],
)
def test_a_doubtful_table_is_refused(tmp_path, rows, cause):
    (tmp_path / "t.csv").write_text(f"file,y\n{rows}")
    with pytest.raises(nnsim.InputError, match=cause):
        nnsim.load(images(tmp_path / "in", 2), table=tmp_path / "t.csv")


@pytest.mark.parametrize("length", [0, 10, 30, 100])
def test_a_damaged_file_is_named(tmp_path, length):
    path = images(tmp_path / "images", 2) / "down/0.png"
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(nnsim.InputError, match=r"down/0\.png"):
        nnsim.load(tmp_path / "images")
    path = sounds(tmp_path / "sounds", 1) / "low/low0.wav"
    path.write_bytes(path.read_bytes()[: length // 3])
    with pytest.raises(nnsim.InputError, match=r"low/low0\.wav"):
        nnsim.load(tmp_path / "sounds")


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_a_huge_image_is_refused_by_its_header(tmp_path, side):
    Image.new("L", (1, 1)).save(path := tmp_path / "a.png")
    raw = bytearray(path.read_bytes())
    raw[16:24] = struct.pack(">II", side, side)
    raw[29:33] = struct.pack(">I", zlib.crc32(raw[12:29]))
    path.write_bytes(raw)
    with pytest.raises(nnsim.InputError, match=r"a\.png.*over the limit"):
        nnsim.load(tmp_path)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"features": "pixels"}, "give frames, bands"),
        ({"size": "8,8"}, "no such setting"),
        ({"frame": 10**6}, "every sound is shorter"),
        ({"frame": 16, "bands": 9}, "room for 8"),
        ({"lags": [1]}, "no series"),
    ],
)
def test_settings_that_do_not_fit_are_refused(tmp_path, settings, cause):
    with pytest.raises(nnsim.InputError, match=cause):
        nnsim.load(sounds(tmp_path, 1), **settings)


def test_reading_can_be_cancelled(tmp_path):
    def watch(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled), watching(watch):
        nnsim.load(sounds(tmp_path, 2))


@pytest.mark.parametrize("name", ["mill-sound", "paper-smoothness"])
def test_a_soft_sensor_beats_a_straight_line_on_unseen_recordings(name):
    run = nnsim.load(name).finish()
    (P, T), (new, wanted) = run.data.part("train"), run.data.part("test")
    line = np.linalg.lstsq(np.c_[P.T, np.ones(P.shape[1])], T.T)[0]
    error = np.sqrt(np.square(np.c_[new.T, np.ones(new.shape[1])] @ line - wanted.T).mean())
    assert apart(run.data) and run.metrics["test"]["rmse"] < error / 2


def test_recognition_beats_the_commonest_class():
    run = nnsim.load("recognition").finish()
    assert run.data.part("test")[1].mean(axis=1).max() < 0.2 and run.metrics["test"]["accuracy"] > 0.95
