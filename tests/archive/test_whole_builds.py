"""Real builds in processes of their own: repeatable, discreet, and safe to race or interrupt."""

import os
import shutil
import signal
import socket
import subprocess
import sys

import pypdf

import reportgen

BUILD = [sys.executable, "-m", "reportgen", "build"]


def test_the_bytes_repeat_whatever_the_folder_zone_locale_or_hash_seed(tmp_path, visits):
    places = {
        tmp_path / "here": {"TZ": "UTC", "LC_ALL": "C", "PYTHONHASHSEED": "1"},
        tmp_path / "far" / "away": {"TZ": "Asia/Tokyo", "LC_ALL": "de_DE.UTF-8", "PYTHONHASHSEED": "2"},
    }
    flags = ["--truth", "frequent", "--score", "logistic", "--score", "boosted", "--by", "health"]
    checksums = []
    for place, variables in places.items():
        place.mkdir(parents=True)
        environment = os.environ | variables | {"SOURCE_DATE_EPOCH": "1700000000"}
        command = [*BUILD, shutil.copy(visits, place), *flags, "--format", "html,pdf,md"]
        subprocess.run(command, cwd=place, env=environment, check=True)
        (folder,) = (place / "reports").iterdir()
        checksums.append((folder.name, (folder / "report.sha256").read_text().splitlines()))
    assert checksums[0] == checksums[1]
    assert len(checksums[0][1]) == 4


def test_no_id_unused_column_path_user_or_host_is_written(tmp_path, monkeypatch):
    for variable in ("USER", "LOGNAME"):
        monkeypatch.setenv(variable, "secret-user")
    folder = tmp_path / "secret-folder"
    folder.mkdir()
    keys = [f"secret-id-{row}" for row in range(60)]
    scores = [f"{key},{row / 60},secret-value" for row, key in enumerate(keys)]
    labels = [f"{key},{int(row % 3 == 0)}" for row, key in enumerate(keys)]
    (folder / "scores.csv").write_text("\n".join(["key,score,secret_column", *scores, scores[0]]))
    (folder / "truth.csv").write_text("\n".join(["key,y_true", *labels[:-1]]))
    (folder / "costs.csv").write_text("predicted,truth,cost\n1,0,1\n0,1,5\n")
    report = reportgen.evaluate(
        folder / "scores.csv", id="key", labels=folder / "truth.csv", costs=folder / "costs.csv"
    )
    out = report.save(folder / "out", format="html,pdf,md")

    pdf = pypdf.PdfReader(out / "report.pdf")
    texts = [path.read_bytes().decode("latin-1") for path in out.iterdir()]
    texts += [page.extract_text() for page in pdf.pages] + [str(pdf.metadata)]
    host = [socket.gethostname()] if len(socket.gethostname()) > 7 else []  # a short one occurs by chance
    for secret in ["secret-", "secret_", str(tmp_path), sys.prefix + "/", *host]:
        assert not any(secret in text for text in texts), secret


def test_of_two_racing_builds_one_wins_and_the_other_is_told(tmp_path, visits):
    command = [*BUILD, visits, "--truth", "frequent", "-o", tmp_path / "out", "--format", "md", "--score"]
    builds = {name: subprocess.Popen([*command, name]) for name in ("logistic", "boosted")}
    statuses = {build.wait(): name for name, build in builds.items()}
    assert sorted(statuses) == [0, 2]
    assert reportgen.verify(tmp_path / "out", data=visits).differences == []
    assert reportgen.read_report(tmp_path / "out").models[0].name == statuses[0]


def test_ctrl_c_stops_a_build_that_waits_for_data(tmp_path):
    with subprocess.Popen(
        [*BUILD, "-", "-o", tmp_path / "out"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test runner in the background hands down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as build:
        # More than a pipe holds, so this returns only once the build is reading.
        build.stdin.write(b"y_true,y_score\n" + b"1,0.5\n" * 200_000)
        build.stdin.flush()
        build.send_signal(signal.SIGINT)
        assert build.wait(timeout=60) == 130
        assert b"Traceback" not in build.stderr.read()
    assert not (tmp_path / "out").exists()
