import json

import pytest

from support import make_text, run

HUMAN, MACHINE = make_text(False, -1, 150), make_text(True, -1, 150)


@pytest.fixture
def explain(checkpoint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "human.txt").write_text(HUMAN)
    (tmp_path / "machine.txt").write_text(MACHINE)
    return lambda *words, **options: run("explain", *words, "--model", checkpoint, "--device", "cpu", **options)


def test_it_gives_the_verdict_in_words_and_says_that_it_is_not_proof(explain):
    shown = " ".join(explain("machine.txt", "human.txt").stdout.split())
    assert "If a person wrote one of the two, it is human.txt" in shown
    assert "machine.txt: Reads as a language model's" in shown
    assert "not proof about a person" in shown


def test_json_has_the_apis_numbers_and_offsets_into_the_original(explain, tiny):
    text = "é\r\n" + MACHINE.replace(" ", " \u200b", 3)
    data = json.loads(explain("-", "human.txt", "--json", input=text.encode()).stdout)
    assert data["comparison"]["probability"] == tiny.compare(text, HUMAN).probability
    first = data["texts"][0]
    assert first["score"]["probability"] == tiny.score(text).probability
    assert "".join(text[p["start"] : p["end"]] for p in first["passages"]) == text
    assert "Repaired before scoring: 3 invisible characters." in first["notes"]


def test_colour_is_for_terminals_without_no_color(explain):
    assert "\x1b[38;5;" in explain("machine.txt", color=True, env={"NO_COLOR": None}).stdout
    assert "\x1b" not in explain("machine.txt", color=True, env={"NO_COLOR": "1"}).stdout
    assert "\x1b" not in explain("machine.txt").stdout


def test_escape_codes_in_a_text_stay_text(explain):
    shown = explain("-", input="one \x1b]0;title\x07 \x9b2J \u202e two", color=True).stdout
    assert r"one \x1b]0;title\x07 \x9b2J \u202e two" in shown
    assert "too short" in shown


def test_a_console_that_lacks_a_character_shows_its_code(explain):
    assert r"one \u5b57" in explain("-", input="one 字".encode(), charset="cp1252").stdout


def test_a_byte_order_mark_changes_nothing(explain):
    assert explain("-", input=b"\xef\xbb\xbf" + HUMAN.encode()).stdout == explain("-", input=HUMAN).stdout


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("utf-16-le", 1), ("cp1252", 2)])
def test_another_encoding_is_named(explain, encoding, line):
    assert f"line {line}: not plain text in UTF-8" in explain("-", input="one\ncafé".encode(encoding), ok=False).stderr


def test_a_byte_order_mark_does_not_shift_the_line_of_an_error(explain):
    assert "line 3: not plain text" in explain("-", input=b"\xef\xbb\xbfa\n\n\xe9", ok=False).stderr


def test_the_page_never_replaces_a_text(explain, tmp_path):
    assert "does not end in .html" in explain("--html", "human.txt", "machine.txt", ok=False).stderr
    (tmp_path / "text.html").write_text(HUMAN)
    assert "is the input" in explain("text.html", "--html", "text.html", ok=False).stderr
    assert (tmp_path / "human.txt").read_text() == (tmp_path / "text.html").read_text() == HUMAN


def test_too_many_files_are_refused(explain):
    assert "one or two files" in explain("human.txt", "machine.txt", "-", ok=False).stderr
    assert "only once" in explain("-", "-", ok=False).stderr
