"""Writing a report never mixes two, and never touches a file that is not reportgen's."""

import itertools
import json
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import reportgen
from reportgen.archive import swapping, verifying
from reportgen.archive.writing import write_report
from reportgen.checksums import CHECKSUMS, checksum_list
from reportgen.errors import ReportgenError

# Writes the files given as JSON, and kills itself just before its Nth step on the file system.
WRITER = """
import json, os, signal, sys
from pathlib import Path
from reportgen.archive import swapping
from reportgen.archive.writing import write_report

folder, files, steps, links = Path(sys.argv[1]), json.loads(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
if links == "no links":
    swapping._can_link = lambda work: False

def count_down(event, arguments):
    global steps
    if event in ("os.rename", "os.symlink", "os.remove", "os.rmdir", "os.mkdir") or (
        event == "open" and "x" in (arguments[1] or "")
    ):
        steps -= 1
        if steps == 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count_down)
write_report(folder, {name: text.encode() for name, text in files.items()}, force=True)
"""
RACER = """
import json, sys
from pathlib import Path
from reportgen.checksums import checksum_list
from reportgen.archive.swapping import LOCK, locked
from reportgen.archive.writing import write_report

folder, files = Path(sys.argv[1]), {name: text.encode() for name, text in json.loads(sys.argv[2]).items()}
sys.stdin.read()
for _ in range(25):
    write_report(folder, files, force=True)
    with locked(folder):
        found = {path.name: path.read_bytes() for path in folder.iterdir() if path.name != LOCK}
        assert found.pop("report.sha256") == checksum_list(found)
"""


def report(fingerprint, *pages, created="then"):
    record = json.dumps({"provenance": {"fingerprint": fingerprint, "created": created}})
    return {"report.json": record.encode(), **{f"report.{p}": f"{p} {record}".encode() for p in pages}}


def whole(files):
    return {**files, CHECKSUMS: checksum_list(files)}


def seen(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def as_argument(files):
    return json.dumps({name: content.decode() for name, content in files.items()})


@pytest.fixture(params=["links", "no links"])
def links(request, monkeypatch):
    if request.param == "no links":
        monkeypatch.setattr(swapping, "_can_link", lambda work: False)
    return request.param


def test_a_rebuild_drops_pages_of_the_earlier_run(tmp_path, links):
    write_report(tmp_path, report("a", "html", "pdf"))
    write_report(tmp_path, report("a", "html", created="now"))
    assert seen(tmp_path) == whole(report("a", "html", created="now"))
    assert not any(path.is_symlink() or path.is_dir() for path in tmp_path.iterdir())


def test_more_pages_of_the_same_report_join_the_others(tmp_path):
    write_report(tmp_path, report("a", "pdf"))
    write_report(tmp_path, report("a", "md"))
    assert seen(tmp_path) == whole(report("a", "pdf", "md"))


def test_another_report_is_replaced_only_by_force(tmp_path):
    write_report(tmp_path, report("a", "html"))
    with pytest.raises(ReportgenError, match=r"other data or settings.*--force"):
        write_report(tmp_path, report("b", "html"))
    assert seen(tmp_path) == whole(report("a", "html"))
    write_report(tmp_path, report("b", "html"), force=True)
    assert seen(tmp_path) == whole(report("b", "html"))


def test_a_page_that_someone_signed_is_not_lost_to_a_rebuild(tmp_path):
    write_report(tmp_path, report("a", "pdf"))
    (tmp_path / "report.pdf").write_bytes(b"signed")
    with pytest.raises(ReportgenError, match=r"report\.pdf was changed"):
        write_report(tmp_path, report("a", "html", created="now"))
    assert (tmp_path / "report.pdf").read_bytes() == b"signed"


@pytest.mark.parametrize("name", ["report.json", "report.html", CHECKSUMS])
def test_a_foreign_file_survives_even_force(tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(ReportgenError, match="never replaced"):
        write_report(tmp_path, report("a", "html"), force=True)
    assert seen(tmp_path) == {name: b"mine"}


def test_a_checksum_list_cannot_claim_other_files(tmp_path):
    files = {"report.json": b"{}", "data.csv": b"y,p"}
    for name, content in whole(files).items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ReportgenError, match="never replaced"):
        write_report(tmp_path, report("a"), force=True)
    assert seen(tmp_path) == whole(files)


def test_a_link_in_the_way_is_not_written_through(tmp_path):
    (tmp_path / "report.html").symlink_to("elsewhere")
    with pytest.raises(ReportgenError, match="never replaced"):
        write_report(tmp_path, report("a", "html"), force=True)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]


def test_the_working_directory_keeps_its_other_files(tmp_path, monkeypatch, links):
    monkeypatch.chdir(tmp_path)
    others = {"data.csv": b"y,p", "report.md": b"my notes"}
    for name, content in others.items():
        Path(name).write_bytes(content)
    write_report(Path(), report("a", "html"))
    write_report(Path(), report("b", "pdf"), force=True)
    assert seen(Path()) == others | whole(report("b", "pdf"))


def test_a_lone_report_json_gets_its_pages_beside_it(tmp_path):
    (tmp_path / "report.json").write_bytes(report("a")["report.json"])
    write_report(tmp_path, report("a", "html"))
    assert seen(tmp_path) == whole(report("a", "html"))


def test_a_kill_at_any_step_leaves_one_report(tmp_path, links):
    old, new = report("a", "html", "pdf"), report("b", "html", "md")
    outcomes = set()
    for step in itertools.count(1):
        folder = tmp_path / str(step)
        write_report(folder, old)
        (folder / "data.csv").write_bytes(b"y,p")
        writer = subprocess.run([sys.executable, "-c", WRITER, folder, as_argument(new), str(step), links])
        if writer.returncode == 0:
            break
        assert writer.returncode == -signal.SIGKILL
        left = seen(folder)
        assert left.pop("data.csv") == b"y,p"
        assert left.pop(swapping.LOCK, b"") == b""
        if links == "links":
            assert left in (whole(old), whole(new)), step
        else:
            assert left.items() <= whole(old).items() or left.items() <= whole(new).items(), step

        with swapping.locked(folder):
            swapping.finish_or_undo(folder)
        assert not any(path.is_symlink() or path.is_dir() for path in folder.iterdir())
        (folder / "data.csv").unlink()
        outcomes.add([whole(old), whole(new)].index(seen(folder)))
    assert outcomes == {0, 1}


def test_a_build_after_a_kill_clears_what_was_left(tmp_path):
    write_report(tmp_path, report("a", "html"))
    for step in range(12, 40):
        command = [sys.executable, "-c", WRITER, tmp_path, as_argument(report("b", "md")), str(step), "links"]
        subprocess.run(command)
        if any(path.is_symlink() for path in tmp_path.iterdir()):
            break
    assert (tmp_path / swapping.LOCK).exists() and any(path.is_symlink() for path in tmp_path.iterdir())
    write_report(tmp_path, report("c", "pdf"), force=True)
    assert {path.name for path in tmp_path.iterdir()} == set(seen(tmp_path))
    assert seen(tmp_path) == whole(report("c", "pdf"))


@pytest.mark.parametrize("earlier", [True, False])
def test_running_out_of_room_changes_nothing(tmp_path, earlier):
    folder = tmp_path / "reports" / "one"
    if earlier:
        write_report(folder, report("a", "html"))
    before = sorted(tmp_path.rglob("*"))
    too_big = report("b") | {"report.pdf": b"x" * 5000}
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
    command = [sys.executable, "-B", "-c", limit + WRITER, folder, as_argument(too_big), "0", "links"]
    assert "Cannot write the report" in subprocess.run(command, capture_output=True, text=True).stderr
    assert sorted(tmp_path.rglob("*")) == before
    if earlier:
        assert seen(folder) == whole(report("a", "html"))


def test_racing_writers_take_turns(tmp_path):
    reports = [report("a", "html", "pdf"), report("b", "html"), report("c", "md", "pdf")]
    racers = [
        subprocess.Popen([sys.executable, "-c", RACER, tmp_path, as_argument(each)], stdin=subprocess.PIPE)
        for each in reports
    ]
    for racer in racers:
        racer.stdin.close()
    assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert seen(tmp_path) in map(whole, reports)


def test_a_rebuild_lets_no_one_else_read(tmp_path, links):
    write_report(tmp_path, report("a", "html"))
    modes = {".": 0o700, "report.json": 0o600, "report.html": 0o640, CHECKSUMS: 0o444}
    for name, mode in modes.items():
        (tmp_path / name).chmod(mode)
    write_report(tmp_path, report("a", "html", "pdf", created="now"))
    modes["report.pdf"] = modes["report.json"]
    assert {name: stat.S_IMODE((tmp_path / name).stat().st_mode) for name in modes} == modes


def test_a_rebuild_in_the_middle_of_verifying_is_no_difference(tmp_path, monkeypatch, links):
    old, new = (reportgen.evaluate(truth=[0, 1], score=[0.2, top]) for top in (0.8, 0.9))
    old.save(tmp_path, format="md")
    usual = verifying.file_sha256

    def after_a_rebuild(path):
        monkeypatch.setattr(verifying, "file_sha256", usual)
        new.save(tmp_path, format="json", force=True)
        return usual(path)

    monkeypatch.setattr(verifying, "file_sha256", after_a_rebuild)
    result = reportgen.verify(tmp_path)
    assert result.differences == []
    assert new.provenance.fingerprint in " ".join(result.confirmed)


def test_a_reader_waits_for_a_swap_but_not_for_ever(tmp_path, monkeypatch):
    work = tmp_path / swapping.WORK
    work.mkdir()
    monkeypatch.setattr(swapping.time, "sleep", lambda _: work.rmdir())
    assert not swapping.between_swaps(tmp_path, work.exists)
    work.mkdir()
    monkeypatch.setattr(swapping, "PATIENCE", 0)
    assert swapping.between_swaps(tmp_path, work.exists)
