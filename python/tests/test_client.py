"""The calls, each on a private child and on a server."""

import base64
import datetime
import io
import itertools
import json
import math
import os
import pickle
import struct
import subprocess
import wave
from email.message import EmailMessage
from pathlib import Path

import medialens
import pydantic
import pytest
from medialens._record import record_of
from support import RECEIPT, ROOT, item, items, wait_until, zipped


class Bill(pydantic.BaseModel, strict=True):
    date: datetime.date
    total: float

    @pydantic.field_validator("total")
    @classmethod
    def is_not_negative(cls, total):
        assert total >= 0, "it is negative"
        return total


def failure(call, *arguments, **settings):
    with pytest.raises(medialens.Error) as raised:
        call(*arguments, **settings)
    return raised.value


def test_a_source_is_a_path_bytes_a_file_or_a_url(lens):
    Path("a.txt").write_bytes(b"Hello")
    with open("a.txt", "rb") as file:
        sources = ["a.txt", Path("a.txt"), file, b"Hello", bytearray(b"Hello"), "data:,Hello"]
        records = [lens.read(source) for source in sources]
    assert [record.text.strip() for record in records] == ["Hello"] * 6
    assert [record.source for record in records[:4]] == ["a.txt"] * 3 + ["bytes"]


def test_a_record_is_that_of_the_command_line(lens):
    Path("a.jpg").symlink_to(RECEIPT)
    printed = subprocess.check_output(["medialens", "inspect", "a.jpg", "--json"])
    record = lens.inspect("a.jpg")
    assert record.json == json.loads(printed)
    assert (record.mime, record.bytes) == ("image/jpeg", RECEIPT.stat().st_size)


@pytest.mark.parametrize("name", ['a "b".txt', "größe; 50%.txt", "a\\b.txt", "-", "--json"])
def test_a_name_stays_as_it_is(lens, name):
    Path(name).write_bytes(b"Hello")
    assert lens.read(name).source == name


@pytest.mark.parametrize("name", ["a\r\nb: c.txt", os.fsdecode(b"caf\xe9.txt"), "a\\"])
def test_a_name_that_fits_no_header_is_still_read(lens, name):
    Path(name).write_bytes(b"Hello")
    assert lens.read(name).text.strip() == "Hello"


def test_a_relative_path_follows_the_working_directory(lens, tmp_path, monkeypatch):
    Path("a.txt").write_text("outer")
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir("inner")
    Path("a.txt").write_text("inner")
    assert lens.read("a.txt").text.strip() == "inner"


def test_a_schema_is_a_model_a_dict_the_short_syntax_or_a_file(lens, provider):
    provider.reply = '{"date": "2024-01-02", "total": 3.5}'
    assert lens.extract(item(1), Bill).data == Bill(date=datetime.date(2024, 1, 2), total=3.5)
    Path("bill.json").write_text(json.dumps(Bill.model_json_schema()))
    for schema in (Bill.model_json_schema(), "date date, total float", Path("bill.json")):
        record = lens.extract(item(1), schema=schema, check=["total > 1", "total > 2"])
        assert record.data == json.loads(provider.reply)
        assert [check["status"] for check in record.checks] == ["passed"] * 2


def test_a_preset_is_the_schema(lens, provider):
    provider.reply = '{"total": 3.5}'
    assert "invoice_number" in failure(lens.extract, item(1), preset="invoice").message


def test_what_the_model_class_refuses_is_a_failure_that_keeps_the_reply(lens, provider):
    provider.reply = '{"date": "2024-01-02", "total": -1}'
    error = failure(lens.extract, item(1), Bill)
    assert error.kind == "schema_mismatch" and "it is negative" in error.message
    assert json.loads(error.record.raw_reply) == json.loads(provider.reply)
    [record] = lens.extract_each([item(1)], Bill)
    assert (record.status, record.data) == ("error", None)


def test_speech_is_transcribed(lens):
    with wave.open("a.wav", "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(
            b"".join(struct.pack("<h", int(9000 * math.sin(n / 9))) for n in range(16000))
        )
    assert lens.transcribe("a.wav", language="en").text == "Hello there."


def test_a_message_is_understood_and_stays_a_strangers(lens, provider):
    provider.reply = "A receipt."
    picture = "data:image/jpeg;base64," + base64.b64encode(RECEIPT.read_bytes()).decode()
    read = lens.understand(f"Look\nMEDIA:{picture}\nMEDIA:{RECEIPT}", max_chars=100)
    assert read.text.startswith("Look") and "A receipt." in read.text
    assert [record.error and record.error.kind for record in read.records] == [None, "denied"]


def test_a_failure_has_a_kind_and_a_hint(lens):
    assert failure(lens.read, "missing.pdf").kind == "not_found"
    assert failure(lens.read, ".").kind == "unsupported"
    error = pickle.loads(pickle.dumps(failure(lens.read, b"Hello", pagse="1")))
    assert error.kind == "config" and "pages" in error.hint
    with pytest.raises(TypeError, match="binary mode"):
        lens.read(io.StringIO("Hello"))


def test_a_call_for_one_record_drops_no_other(lens):
    archive = zipped({"a.txt": item(1), "b.png": b"no picture", "c.txt": item(3)})
    assert "read_each" in failure(lens.read, archive).hint
    records = [(record.source, record.ok) for record in lens.read_each(archive)]
    assert records == [("bytes/a.txt", True), ("bytes/b.png", False), ("bytes/c.txt", True)]


def test_each_document_in_a_file_gets_a_record(lens):
    stack = ROOT / "tests/cases/documents/three-invoices.pdf"
    keywords = {"preset": "invoice", "provider": "local"}
    assert "extract_each" in failure(lens.extract, stack, **keywords).hint
    records = [(it.part["pages"], it.data["total"]) for it in lens.extract_each(stack, **keywords)]
    assert records == [([1], 126), ([2], 360), ([3], 72)]
    assert lens.extract(stack, split="never", **keywords).part is None


def test_an_archive_without_files_still_gets_a_record(lens):
    assert [record.ok for record in lens.read_each([zipped({".hidden": b"a"})])] == [False]


def test_many_inputs_keep_their_order_and_their_failures(lens, provider, tmp_path):
    paths = items(tmp_path / "in", 20)
    provider.holds = lambda name: name == "item-0" and len(provider.asked) < 20
    records = list(lens.describe_each([*paths[:5], "missing.txt", b"", *paths[5:]]))
    assert [record.source for record in records if not record.ok] == ["missing.txt", "bytes"]
    assert [record.text for record in records if record.ok] == [f"item-{n}" for n in range(20)]


def test_a_file_is_read_before_its_owner_closes_it(lens, tmp_path):
    def opened():
        for path in items(tmp_path / "in", 3):
            with path.open("rb") as file:
                yield file

    assert [it.text.strip().encode() for it in lens.read_each(opened())] == [*map(item, range(3))]


def test_a_mistake_in_the_job_is_raised_and_not_repeated_for_each_input(lens):
    assert failure(list, lens.extract_each([item(1)], "total flaot")).kind == "config"


def test_only_a_few_inputs_are_taken_ahead_and_leaving_cancels_them(keywords, provider):
    numbers = itertools.count()
    provider.holds = lambda name: name != "item-0" or len(provider.asked) < 2
    with medialens.Client(**keywords, jobs=2) as lens:
        records = lens.describe_each(map(item, numbers))
        assert next(records).text == "item-0"
        assert next(numbers) <= 8
        wait_until(lambda: len(provider.asked) == 3)
        records.close()
        wait_until(lambda: {"item-1", "item-2"} <= set(provider.abandoned))


def test_what_was_left_out_is_logged(lens, caplog):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "a@example.com", "b@example.com", "Bill"
    mail.set_content("See the attachment.")
    mail.add_attachment(b"%PDF-1.4 cut", "application", "pdf", filename="bill.pdf")
    record = lens.read(mail.as_bytes())
    assert record.left_out and "bill.pdf" in caplog.text


def test_fields_of_a_later_server_are_kept():
    segments = [{"start_s": 0.0, "end_s": 1.5, "text": "Hello"}]
    record = record_of({"status": "ok", "segments": segments, "novel": 1})
    assert (record.segments, record.json["novel"]) == (segments, 1)
