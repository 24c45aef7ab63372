import pytest

from detector.text.language import language


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The ferry is late, and there are no seats for the people that have tickets.", "en"),
        ("Het is laat, de boot is weg en hij had geen idee of het erg is of niet.", "nl"),
        ("To jest to, co to dziecko chce, bo to jest dla niego bardzo dobre i zdrowe.", "pl"),
    ],
)
def test_words_that_english_shares_do_not_make_a_text_english(text, code):
    assert language(text) == code
