"""Write sample pairs and their truth into a folder: demo_pairs.py FOLDER

The human passages are taken from Python's language reference, which every Python installs. The machine
passages below are model-written, on the same topics.
"""

import json
import re
import sys
from pathlib import Path
from pydoc_data.topics import topics

MACHINE_PASSAGES = {
    "exceptions": (
        "Exceptions provide a powerful and flexible mechanism for handling errors in Python. When something "
        "unexpected occurs, the interpreter raises an exception, interrupting the normal flow of the program. By "
        "catching these exceptions, developers can respond gracefully to problems, ensuring that their applications "
        "remain robust, reliable, and easy to maintain, even in the face of unforeseen circumstances."
    ),
    "objects": (
        "In Python, everything is an object, from simple integers to complex user-defined classes. Each object "
        "possesses three key characteristics: an identity, a type, and a value. Understanding how these elements "
        "interact is essential for writing efficient code, as it helps programmers reason about memory management "
        "and avoid common pitfalls associated with shared references."
    ),
    "naming": (
        "Names play a crucial role in Python, serving as references to the objects that a program creates. When a "
        "name is used, the interpreter searches a series of scopes, beginning with the local one and moving outward. "
        "This structured approach not only prevents conflicts between variables but also promotes clean, modular "
        "code that is easier to understand and debug."
    ),
    "import": (
        "The import statement is a cornerstone of modular programming, allowing developers to organize code into "
        "reusable components. When a module is imported, Python locates the corresponding file, executes its "
        "contents, and caches the result for future use. This process streamlines development, fosters "
        "collaboration, and unlocks a rich ecosystem of third-party libraries."
    ),
    "function": (
        "Functions are fundamental building blocks that enable programmers to encapsulate logic and reuse it "
        "throughout an application. They can accept a variety of arguments, including positional and keyword "
        "parameters, offering remarkable versatility. Additionally, default values make it possible to design "
        "intuitive interfaces, ultimately enhancing both readability and overall productivity."
    ),
    "debugger": (
        "Debugging is an essential part of the software development process, and Python offers a built-in tool to "
        "make it easier. With the interactive debugger, users can set breakpoints, step through code line by line, "
        "and inspect variables in real time. These capabilities provide valuable insights into program behavior, "
        "helping developers identify and resolve issues quickly and effectively."
    ),
}


def human_passage(topic: str, words: int) -> str:
    """The opening words of the topic's prose, without its headings, grammar rules and code."""
    paragraphs = [p for p in topics[topic].split("\n\n") if re.match(r"[A-Z]", p) and len(p.split()) >= 25]
    return " ".join(" ".join(paragraphs).split()[:words])


def write_demo(folder: Path) -> None:
    cases, truth = [], []
    for i, (topic, machine) in enumerate(MACHINE_PASSAGES.items()):
        human, human_is_second = human_passage(topic, len(machine.split())), i % 2 == 1
        text1, text2 = (machine, human) if human_is_second else (human, machine)
        cases.append({"id": topic, "text1": text1, "text2": text2})
        truth.append({"id": topic, "is_human": [not human_is_second, human_is_second]})
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("dataset.jsonl", cases), ("truth.jsonl", truth)):
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    write_demo(Path(sys.argv[1]))
