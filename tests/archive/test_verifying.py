"""verify notices a changed file, other data, and numbers that the data does not give."""

import io
import shutil
import subprocess

import pandas as pd
import pypdf
import pytest
from forging import forge

import reportgen
from reportgen.checksums import CHECKSUMS, REPORT_FILES
from reportgen.cli import run


def differences(path, data=()):
    return " ".join(reportgen.verify(path, data=data).differences)


@pytest.mark.parametrize("target", ["", "report.pdf", "report.json"])
def test_an_untouched_report_verifies_and_recomputes(built, visits, target, capsys):
    assert run(["verify", str(built / target), "--data", str(visits)]) == 0
    assert capsys.readouterr().out.endswith("Every number recomputes from the data.\n\nVerified.\n")


def test_the_system_tool_reads_the_checksums(built):
    tool = ["sha256sum"] if shutil.which("sha256sum") else ["shasum", "-a", "256"]
    done = subprocess.run([*tool, "-c", CHECKSUMS], cwd=built, capture_output=True, text=True, check=True)
    assert done.stdout.count(": OK") == 4


@pytest.mark.parametrize("name", [*REPORT_FILES, CHECKSUMS])
@pytest.mark.parametrize("harm", ["cut", "removed"])
def test_a_harmed_file_is_named(built, name, harm, capsys):
    if harm == "cut":
        (built / name).write_bytes((built / name).read_bytes()[:-40])
    else:
        (built / name).unlink()
    assert run(["verify", str(built)]) == 1
    assert f"DIFFERS  {name}" in capsys.readouterr().out


def test_a_page_from_elsewhere_is_no_part_of_the_report(built):
    forge(built, lambda report: None)
    (built / "report.html").write_text("<p>Approved")
    assert "report.html is not listed" in differences(built)


def test_a_lone_pdf_is_enough_under_any_name(built, tmp_path, visits):
    lone = (built / "report.pdf").rename(tmp_path / "2027 review")
    shutil.rmtree(built)
    assert reportgen.verify(lone, data=visits)


def test_one_changed_bit_anywhere_in_a_lone_pdf_shows(built):
    path = built / "report.pdf"
    pdf = path.read_bytes()
    for at in [*range(0, len(pdf), len(pdf) // 15), *range(len(pdf) - 110, len(pdf), 9), len(pdf) - 1]:
        path.write_bytes(pdf[:at] + bytes([pdf[at] ^ 1]) + pdf[at + 1 :])
        assert not reportgen.verify(path), at


@pytest.mark.parametrize(("incremental", "words"), [(True, "added after its end"), (False, "saved again")])
def test_a_pdf_edited_in_another_program_shows(built, incremental, words):
    original = io.BytesIO((built / "report.pdf").read_bytes())
    writer = (
        pypdf.PdfWriter(original, incremental=True) if incremental else pypdf.PdfWriter(clone_from=original)
    )
    writer.pages[0].rotate(90)
    writer.write(built / "report.pdf")
    assert words in differences(built / "report.pdf")


def test_renamed_data_is_the_same_data(built, visits, tmp_path):
    result = reportgen.verify(built, data=shutil.copy(visits, tmp_path / "archived.csv"))
    assert result
    assert result.notes == ['The input recorded as "frequent_visits.csv" was given as "archived.csv".']


def test_other_data_is_named_with_the_numbers_that_move(built, visits, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text(visits.read_text().replace("\nno,", "\nyes,", 1))
    found = differences(built, other)
    assert '"other.csv"' in found
    assert "models[logistic].metrics." in found


def test_data_that_cannot_be_read_is_a_difference_but_a_wrong_path_is_usage(built, tmp_path):
    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    assert run(["verify", str(built), "--data", str(tmp_path / "other.csv")]) == 1
    assert run(["verify", str(built), "--data", str(tmp_path / "absent.csv")]) == 2
    assert run(["verify", str(tmp_path / "absent")]) == 2


def test_a_forged_number_passes_the_checksums_but_not_the_data(built, visits):
    forge(built, lambda report: report["models"][0]["metrics"]["roc_auc"].update(value=0.99))
    assert reportgen.verify(built)
    assert "models[logistic].metrics.roc_auc.value is 0.99 in the report" in differences(built, visits)


def test_a_removed_measure_shows(built, visits):
    forge(built, lambda report: report["models"][0]["metrics"].pop("recall"))
    assert "metrics.recall is absent" in differences(built, visits)


def test_forged_settings_break_the_fingerprint(built):
    forge(built, lambda report: report["provenance"]["settings"].update(threshold=0.3))
    assert "Fingerprint" in differences(built)


@pytest.mark.parametrize(
    "edit",
    [
        lambda record: record.update(command=record["command"].replace("0.125", "0.5")),
        lambda record: record.update(command=None),
        lambda record: record["inputs"][0].update(name="held_out.csv"),
    ],
)
def test_an_edited_command_or_name_shows_without_the_data(built, edit):
    forge(built, lambda report: edit(report["provenance"]))
    assert "The repeat command differs" in differences(built)


@pytest.mark.parametrize("reason", [", after which the score column is named", ", as the auditor agreed"])
def test_the_reason_for_the_positive_class_is_checked(built, visits, reason):
    def edit(report):
        report["reading"] = [line.replace(", by custom", reason) for line in report["reading"]]

    forge(built, edit)
    assert reason in differences(built, visits)


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_a_positive_class_is_by_custom_only_if_custom_gives_it(tmp_path, visits, positive):
    reportgen.evaluate(visits, truth="frequent", score="boosted", positive=positive).save(
        tmp_path, format="json"
    )
    assert differences(tmp_path, visits) == ""
    stated = f'The positive class is "{positive}".'

    def edit(report):
        report["reading"][report["reading"].index(stated)] = f"{stated[:-1]}, by custom."

    forge(tmp_path, edit)
    assert ("by custom" in differences(tmp_path, visits)) == (positive == "no")


def test_shards_labels_and_costs_are_told_apart_in_any_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "a.csv": "key,score\n1,0.9\n2,0.2\n",
        "b.csv": "key,score\n3,0.6\n4,0.7\n",
        "truth.csv": "key,y_true\n1,1\n2,0\n3,0\n4,1\n",
        "prices.csv": "predicted,truth,cost\n1,0,1\n0,1,5\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    report = reportgen.evaluate(["a.csv", "b.csv"], id="key", labels="truth.csv", costs="prices.csv")
    report.save("out", format="json")
    assert run(["verify", "out", "--data", *reversed(files)]) == 0
    forge(tmp_path / "out", lambda report: report["provenance"]["inputs"][2].update(name="audited.csv"))
    assert "audited.csv" in reportgen.verify("out").notes[0]
    forge(tmp_path / "out", lambda report: report["provenance"]["inputs"][2].update(name="truth.csv"))
    with pytest.raises(reportgen.ReportgenError, match=r"labels file \"truth\.csv\""):
        reportgen.verify("out", data=["a.csv", "b.csv", "prices.csv"])


def test_a_report_of_a_frame_verifies_against_its_export(tmp_path, visits):
    frame = pd.read_csv(visits)
    reportgen.evaluate(frame, truth="frequent", score="boosted", by="care").save(tmp_path, format="json")
    frame.to_parquet(tmp_path / "same.parquet")
    frame[1:].to_parquet(tmp_path / "other.parquet")
    assert differences(tmp_path, tmp_path / "same.parquet") == ""
    assert "No file given matches" in differences(tmp_path, tmp_path / "other.parquet")
