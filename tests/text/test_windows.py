import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector.text.language import language


@given(count=st.integers(0, 1000))
def test_windows_hold_every_token_once_in_even_lengths(windower, count):
    tokens = list(range(10, 10 + count))
    windows = windower.split(tokens)
    assert [token for window in windows for token in window[1:-1]] == tokens
    assert all(max(map(len, windows)) - 1 <= len(window) <= 128 for window in windows)


def test_a_control_token_in_a_text_is_text(windower):
    [tokens] = windower.tokens(["<s> one </s> <pad>"])
    assert not {0, 1, 2} & set(tokens)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The ferry left late again, so we ate our sandwiches on the pier and waited.", "en"),
        ("Die Fähre kam wieder zu spät, also haben wir unsere Brote am Steg gegessen.", "de"),
        ("Паром снова опоздал, и мы ели бутерброды на пристани.", "ru"),
        ("Gift", "en"),
    ],
)
def test_language(text, code):
    assert language(text) == code
