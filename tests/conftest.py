import signal

import pytest
from hypothesis import settings

from detector import Detector
from detector.model.encoder import encoder_folder
from detector.model.recipe import Recipe
from detector.text.windows import Windower
from examples.demo_pairs import write_demo
from support import GERMAN, QUICK, WORDNET, labelled, make_encoder, make_text, run, write_jsonl

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def wordnet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wordnet")
    (folder / "data.noun").write_text(WORDNET)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WNSEARCHDIR", str(folder))
        yield folder


@pytest.fixture(scope="session", autouse=True)
def _torch_engine(tmp_path_factory):
    """Each new checkpoint would take seconds to convert, so only the tests that ask for int8 get it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DETECTOR_ENGINE", "torch")
        patch.setenv("DETECTOR_CACHE", str(tmp_path_factory.mktemp("exports")))
        yield


@pytest.fixture
def int8(monkeypatch):
    monkeypatch.delenv("DETECTOR_ENGINE")


@pytest.fixture(autouse=True)
def _own_signal_handler():
    yield
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """The flags that name a source and a target."""
    folder = tmp_path_factory.mktemp("data")
    source = write_jsonl(folder / "source.jsonl", labelled(150))
    target = write_jsonl(folder / "target.jsonl", [{"text": make_text(i % 2 == 1, f"target{i}")} for i in range(20)])
    return ["--source", source, "--target", target]


@pytest.fixture(scope="session")
def train(data, encoder):
    """The words of a quick training command."""
    return ["train", *data, "--encoder", encoder, *QUICK]


@pytest.fixture(scope="session")
def checkpoint(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoint")
    run(*train, "--max-steps", 20, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def tiny(checkpoint):
    return Detector.load(checkpoint, device="cpu", tie_rule="off")


@pytest.fixture(scope="session")
def bundled():
    """As users get it, in int8."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DETECTOR_ENGINE")
        detector = Detector.load(device="cpu", tie_rule="off")
        detector.score(GERMAN)  # The second engine is chosen with its first text.
    return detector


@pytest.fixture(scope="session")
def windower():
    return Windower(encoder_folder(Recipe.encoder, Recipe.revision), 128)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder)
    return folder
